import { format, parse } from 'node:path';
import { evaluate, remarksOn } from '../../core/claims/evaluate.ts';
import { claimsPage } from '../../core/claims/page.ts';
import { claimsDocument, tally } from '../../core/claims/summary.ts';
import { InputError } from '../../core/errors.ts';
import { exitCodes, note, print, safe } from '../output.ts';
import { printDocument } from '../print-document.ts';
import { writeText } from '../write-text.ts';
import { readClaims, readReports } from './read-claims.ts';

export async function check(path: string): Promise<void> {
  const { file } = await readClaims(path);
  const evaluation = evaluate(file, await readReports(file));
  await printDocument(evaluation, claimsDocument(evaluation));
  if (!evaluation.passed) process.exitCode = exitCodes.gate;
}

/** The page is written even if the check fails, which is what takes a lapsed result off it. */
export async function render(path: string, { out, review }: { out?: string; review?: boolean }): Promise<void> {
  const { dir, name } = parse(path);
  const page = out ?? format({ dir, name, ext: review ? '.review.html' : '.html' });
  // So that a slip cannot put the page over the claims or a report.
  if (!/\.html?$/i.test(page)) throw new InputError(`--out ${page}: the page's name must end in .html`);
  const { file } = await readClaims(path);
  const evaluation = evaluate(file, await readReports(file));
  await writeText(page, claimsPage(evaluation, { forReview: review }));
  for (const claim of evaluation.claims.filter(({ status }) => status === 'in review'))
    for (const remark of remarksOn(claim)) note(`${claim.id} is not published: ${remark}.`);
  print({ page, ...evaluation }, () => safe(`Wrote ${page}. ${tally(evaluation.claims)}`));
  if (!evaluation.passed) process.exitCode = exitCodes.gate;
}
