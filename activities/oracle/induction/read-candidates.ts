import { candidatesFolder } from '../../../core/induction/candidates.ts';
import type { Candidate } from '../../../core/induction/judge-candidates.ts';
import { formatBytes, limits } from '../../../core/limits.ts';
import { InspectionError } from '../../inspection/inspector.ts';
import type { Submission } from '../submission.ts';

export interface Candidates {
  readable: Candidate[];
  /** Each of these fails by itself. */
  unreadable: { path: string; problem: string }[];
}

export async function readCandidates(submission: Submission): Promise<Candidates> {
  const entries = (await submission.entries([`${candidatesFolder}/*.py`], [])).filter(({ kind }) => kind !== 'folder');
  if (entries.length > limits.candidates)
    throw new InspectionError(`there are ${entries.length} candidates; the most is ${limits.candidates}`);
  const long = entries.filter((entry) => entry.kind === 'file' && entry.size > limits.candidateBytes);
  const sources = await submission.read(entries.filter((entry) => !long.includes(entry)));
  return {
    readable: sources.flatMap((source) => ('text' in source ? { path: source.path, code: source.text } : [])),
    unreadable: [
      ...long.map(({ path }) => ({ path, problem: `it is over the limit of ${formatBytes(limits.candidateBytes)}` })),
      ...sources.flatMap((source) => ('text' in source ? [] : { path: source.path, problem: `it ${source.problem}` })),
    ],
  };
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
