import { quorumOf } from '../../../core/checks/common.ts';
import { type FileRequirement, isParsed } from '../../../core/checks/files.ts';
import { documentFormats, typeOfFile } from '../../../core/matching/file-types.ts';
import { failure } from '../../../core/matching/findings.ts';
import { quote } from '../../../core/parse.ts';
import { count } from '../../../core/render/figures.ts';
import { withInspector } from '../../inspection/inspector.ts';
import type { Grade } from '../grader.ts';
import type { Submission, Submitted } from '../submission.ts';

export const gradeFiles: Grade<'files'> = async (check, { submission }) => {
  const forbidden = await submission.entries(check.forbid, check.exclude);
  const problems = forbidden.map(({ path }) => `${quote(path)} is forbidden`);
  let isAttempted = forbidden.length > 0;

  for (const requirement of check.require) {
    const entries = await submission.entries(requirement.path, check.exclude);
    const candidates = entries.filter(({ kind }) => kind !== 'folder');
    const shortfalls = await shortfallsOf(candidates, requirement, submission, check.timeoutSeconds);
    const [met, needed] = [candidates.length - shortfalls.length, quorumOf(requirement, candidates.length)];
    const globs = requirement.path.map((glob) => quote(glob)).join(' or ');
    isAttempted ||= candidates.length > 0;
    if (met >= needed) continue;
    if (candidates.length === 0) problems.push(`no file matches ${globs}`);
    else if (needed > 1) problems.push(`${globs} needs ${needed} files, and has ${met}`);
    problems.push(...shortfalls.slice(0, 100));
  }

  if (problems.length > 0) return { ...failure(problems), status: isAttempted ? 'FAIL' : 'NOT_ATTEMPTED' };
  const parts = [
    check.require.length > 0 && `${count(check.require.length, 'requirement')} met`,
    check.forbid.length > 0 && 'nothing forbidden is there',
  ];
  return { status: 'PASS', detail: parts.filter(Boolean).join(', and ') };
};

/** One sentence for each entry that does not meet the requirement. */
async function shortfallsOf(
  entries: Submitted[],
  requirement: FileRequirement,
  submission: Submission,
  seconds: number,
): Promise<string[]> {
  const { minBytes = 0 } = requirement;
  const shortfalls: string[] = [];
  const files = entries.filter((entry) => {
    if (entry.kind !== 'file') shortfalls.push(`${quote(entry.path)} is a ${entry.kind}`);
    else if (entry.size < minBytes)
      shortfalls.push(`${quote(entry.path)} has ${entry.size} bytes, and needs ${minBytes}`);
    return entry.kind === 'file' && entry.size >= minBytes;
  });
  if (!isParsed(requirement) || files.length === 0) return shortfalls;

  const sources = await submission.read(files);
  return withInspector(seconds, async (ask) => {
    for (const source of sources) {
      const { path } = source;
      const format = requirement.format ?? typeOfFile(documentFormats, path) ?? 'json';
      const shortfall =
        'problem' in source ? source.problem : await ask(path, 'shortfallOf', source.text, format, requirement);
      if (shortfall) shortfalls.push(`${quote(path)} ${shortfall}`);
    }
    return shortfalls;
  });
}
