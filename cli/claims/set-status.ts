import { approvalOf } from '../../core/claims/approval.ts';
import type { CitedReport } from '../../core/claims/cited-report.ts';
import { type ClaimsFile, narrowedTo, type Status } from '../../core/claims/claims-file.ts';
import { type Change, editClaims } from '../../core/claims/edit-claims.ts';
import { evaluate } from '../../core/claims/evaluate.ts';
import { claimsDocument } from '../../core/claims/summary.ts';
import { exitCodes, note, print } from '../output.ts';
import { printDocument } from '../print-document.ts';
import { writeText } from '../write-text.ts';
import { readClaims, readReports } from './read-claims.ts';

/** Approves all of the claims or none, and prints them as they then stand. */
export async function approve(path: string, ids: readonly string[], more: Change): Promise<void> {
  const chosen = narrowedTo((await readClaims(path)).file, ids);
  const reports = await readReports(chosen);
  const claims = chosen.claims.map((claim) => {
    const approval = approvalOf(claim, (reports.get(claim.report) as CitedReport).head.digest);
    return { ...claim, status: 'approved', approval, ...more } as const;
  });
  const approved = evaluate({ ...chosen, claims }, reports);
  if (approved.passed) {
    await save(path, new Map(claims.map(({ id, status, approval }) => [id, { status, approval, ...more }])));
    return printDocument(approved, claimsDocument(approved));
  }
  const unchanged = { ...evaluate(chosen, reports), passed: false };
  await printDocument(unchanged, claimsDocument(unchanged));
  note('Nothing was approved.');
  process.exitCode = exitCodes.gate;
}

/** Reads no report, so a claim can be taken back even when its data is gone. */
export async function setStatus(
  path: string,
  ids: readonly string[],
  change: Change & { status: Exclude<Status, 'approved'> },
): Promise<void> {
  const { claims } = await save(path, new Map(ids.map((id) => [id, { ...change, approval: undefined }])));
  const { status } = change;
  print({ claims: claims.map(({ id }) => ({ id, status })) }, () =>
    claims.map(({ id }) => `${id}: ${status}`).join('\n'),
  );
}

/** The file is read just before it is written, as the user may have edited it while a service started. */
async function save(path: string, changes: ReadonlyMap<string, Change>): Promise<ClaimsFile> {
  const { text, file } = await readClaims(path);
  const chosen = narrowedTo(file, [...changes.keys()]);
  await writeText(path, editClaims(text, file, changes));
  return chosen;
}
