import { posix } from 'node:path';
import { quorumOf } from '../../../core/checks/common.ts';
import { type FileRequirement, isParsed } from '../../../core/checks/files.ts';
import { documentFormats, typeOfFile } from '../../../core/matching/file-types.ts';
import { failure } from '../../../core/matching/findings.ts';
import { wholePathMatcher } from '../../../core/matching/paths.ts';
import { quote } from '../../../core/parse.ts';
import { count } from '../../../core/render/figures.ts';
import { type Ask, withInspector } from '../../inspection/inspector.ts';
import { ancestorsOf } from '../../sandbox/paths.ts';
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
    const meeting = candidates.map(({ path }) => path).filter((path) => !shortfalls.has(path));
    const met = new Set(requirement.beside ? meeting.map(posix.dirname) : meeting).size;
    const needed = quorumOf(requirement, candidates.length);
    const globs = requirement.path.map((glob) => quote(glob)).join(' or ');
    isAttempted ||= candidates.length > 0;
    if (met >= needed) continue;
    if (candidates.length === 0) problems.push(`no file matches ${globs}`);
    else if (needed > 1) problems.push(`${globs} needs ${needed} files, and has ${met}`);
    problems.push(...[...shortfalls].slice(0, 100).map(([path, shortfall]) => `${quote(path)} ${shortfall}`));
  }

  if (problems.length > 0) return { ...failure(problems), status: isAttempted ? 'FAIL' : 'NOT_ATTEMPTED' };
  const parts = [
    check.require.length > 0 && `${count(check.require.length, 'requirement')} met`,
    check.forbid.length > 0 && 'nothing forbidden is there',
  ];
  return { status: 'PASS', detail: parts.filter(Boolean).join(', and ') };
};

/** The rest of a sentence about each entry that does not meet the requirement, by its path. */
async function shortfallsOf(
  entries: Submitted[],
  requirement: FileRequirement,
  submission: Submission,
  seconds: number,
): Promise<Map<string, string>> {
  const { minBytes = 0, beside = [], regex } = requirement;
  const shortfalls = new Map<string, string>();
  const neighbours = await Promise.all(beside.map((glob) => foldersWith(glob, submission)));
  for (const entry of entries) {
    const { path } = entry;
    const absent = beside.find((_, index) => !neighbours[index]?.has(posix.dirname(path)));
    if (entry.kind !== 'file') shortfalls.set(path, `is a ${entry.kind}`);
    else if (entry.size < minBytes) shortfalls.set(path, `has ${entry.size} bytes, and needs ${minBytes}`);
    else if (absent) shortfalls.set(path, `has no ${quote(absent)} beside it`);
  }
  const files = entries.filter(({ path }) => !shortfalls.has(path));
  if (!(isParsed(requirement) || regex) || files.length === 0) return shortfalls;

  const sources = await submission.read(files);
  return withInspector(seconds, async (ask) => {
    for (const source of sources) {
      const shortfall = 'problem' in source ? source.problem : await shortfallOfText(source, requirement, ask);
      if (shortfall) shortfalls.set(source.path, shortfall);
    }
    return shortfalls;
  });
}

/** The folders from which a glob matches a file or a folder. */
async function foldersWith(glob: string, submission: Submission): Promise<Set<string>> {
  const matches = wholePathMatcher([glob]);
  const found = (await submission.entries([`**/${glob}`], [])).filter(({ kind }) => kind !== 'link');
  return new Set(
    found.flatMap(({ path }) => ['.', ...ancestorsOf(path)].filter((folder) => matches(posix.relative(folder, path)))),
  );
}

async function shortfallOfText(
  { path, text }: { path: string; text: string },
  requirement: FileRequirement,
  ask: Ask,
): Promise<string | null> {
  const { regex, format = typeOfFile(documentFormats, path) ?? 'json' } = requirement;
  const [found] = regex ? await ask(path, 'match', text, [{ regex }]) : [];
  if (regex && found && 'count' in found && found.count === 0) return `does not match ${quote(regex)}`;
  return isParsed(requirement) ? ask(path, 'shortfallOf', text, format, requirement) : null;
}
