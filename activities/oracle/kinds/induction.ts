import { candidatesFolder } from '../../../core/induction/candidates.ts';
import { parseSplits } from '../../../core/induction/examples.ts';
import { judgeCandidates, unreadCandidate } from '../../../core/induction/judge-candidates.ts';
import { judgeProposals } from '../../../core/induction/judge-proposals.ts';
import { count } from '../../../core/render/figures.ts';
import type { Grade, Grader, Verdict } from '../grader.ts';
import { checkersIn } from '../induction/checkers.ts';
import { byPath, readCandidates } from '../induction/read-candidates.ts';

/** Earns the share of the candidates that pass every example. */
export const gradeInduction: Grade<'induction'> = async ({ examples, exampleSeconds, timeoutSeconds }, grader) => {
  const splits = parseSplits(await grader.occasion.hiddenText(examples), `tests/${examples}`);
  const { readable, unreadable } = await readCandidates(grader.submission);
  const checkers = await checkersIn(grader, { exampleSeconds, splitSeconds: timeoutSeconds });
  const candidates = [
    ...(await judgeCandidates(readable, splits, checkers)),
    ...unreadable.map(({ path, problem }) => unreadCandidate(path, problem, splits)),
  ].sort(byPath);
  const lines = candidates.map(({ path, detail, flags }) => [`${path}: ${detail}`, ...flags].join('; flag: '));
  const solved = candidates.filter(({ isSolved }) => isSolved).length;
  return { ...verdictOf(grader, solved, lines, 'passed'), candidates };
};

/** Earns the share of the candidates that are valid induction tasks. */
export const gradeProposals: Grade<'proposals'> = async ({ exampleSeconds, timeoutSeconds }, grader) => {
  const { readable, unreadable } = await readCandidates(grader.submission);
  const checkers = await checkersIn(grader, { exampleSeconds, splitSeconds: timeoutSeconds });
  const proposals = [
    ...(await judgeProposals(readable, checkers)),
    ...unreadable.map((proposal) => ({ ...proposal, task: null })),
  ].sort(byPath);
  const lines = proposals.map(({ path, problem }) => `${path}: ${problem ?? 'valid'}`);
  return { ...verdictOf(grader, proposals.filter(({ task }) => task).length, lines, 'made a valid task'), proposals };
};

/** Candidates that were planned and never drawn stay in the denominator. */
function verdictOf({ occasion }: Grader, good: number, lines: readonly string[], did: string): Verdict {
  if (lines.length === 0) return { status: 'NOT_ATTEMPTED', detail: `there is no ${candidatesFolder}/*.py` };
  const planned = Math.max(lines.length, occasion.samples);
  const undrawn = planned > lines.length ? `; ${planned - lines.length} were not drawn` : '';
  return {
    status: good === planned ? 'PASS' : 'FAIL',
    share: good / planned,
    detail: `${good} of ${count(planned, 'candidate')} ${did}${undrawn}`,
    output: lines.join('\n'),
  };
}
