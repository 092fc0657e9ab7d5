import { type Answer, type Checked, type Checkers, describeAnswer, type Rechecked, returned } from './answers.ts';
import type { CandidateFlag, CheckedCandidate } from './candidates.ts';
import type { Example, Splits } from './examples.ts';
import { holdsTable } from './tables.ts';
import { isSame, keyOf, type Value } from './values.ts';

export interface Candidate {
  path: string;
  code: string;
}

interface Trial extends Candidate {
  train: Checked;
  /** These two are only for a candidate that passed the training examples. */
  heldOut?: Checked;
  again?: Rechecked;
}

/** Has the checkers run the candidates, and compares what comes back with outputs that they never had. */
export async function judgeCandidates(
  candidates: readonly Candidate[],
  splits: Splits,
  checkers: Checkers,
): Promise<CheckedCandidate[]> {
  const [train, heldOut] = [inputsOf(splits.train), inputsOf(splits.held_out)];
  const first = await checkers.check('train', 'solve', [{ codes: codesOf(candidates), inputs: train }]);
  const trials = candidates.map((candidate, at): Trial => ({ ...candidate, train: first[at] as Checked }));

  const fitting = trials.filter((trial) => firstMiss(splits.train, trial.train) === -1);
  const second = await checkers.check('held-out', 'solve', [{ codes: codesOf(fitting), inputs: heldOut }]);
  for (const [at, trial] of fitting.entries()) trial.heldOut = second[at];

  const general = fitting.filter((trial) => firstMiss(splits.held_out, trial.heldOut) === -1);
  const narrow = fitting.filter((trial) => !general.includes(trial));
  const third = await checkers.recheck([
    { codes: codesOf(general), splits: [train, heldOut] },
    { codes: codesOf(narrow), splits: [train] },
  ]);
  for (const [at, trial] of [...general, ...narrow].entries()) trial.again = third[at];
  return trials.map((trial) => verdictOn(trial, splits));
}

export function unreadCandidate(path: string, detail: string, { train }: Splits): CheckedCandidate {
  const training = { isWellFormed: false, passed: 0, total: train.length };
  return { path, training, isSolved: false, flags: [], detail };
}

function verdictOn({ path, train, heldOut, again }: Trial, splits: Splits): CheckedCandidate {
  const alone = again?.splits.map((answers, at) => agreeing(at === 0 ? splits.train : splits.held_out, answers)) ?? [];
  const right = alone[0] ?? splits.train.map(({ output }, at) => isSame(output, returned(train.answers[at])));
  const disagrees = alone.flat().includes(false);
  const literals = returned(again?.literals);
  const raised: Record<CandidateFlag, boolean> = {
    disagreement: disagrees,
    table: typeof literals === 'string' && holdsTable(literals, splits.train),
    overlap: (again?.overlap ?? 0) > 0,
  };
  const failure =
    failureOn('training', splits.train, train) ??
    failureOn('held-out', splits.held_out, heldOut) ??
    (disagrees ? 'an example that it passed failed in a process of its own' : null);
  return {
    path,
    training: { isWellFormed: train.isLoaded, passed: right.filter(Boolean).length, total: right.length },
    isSolved: failure === null,
    flags: (Object.keys(raised) as CandidateFlag[]).filter((flag) => raised[flag]),
    detail: failure ?? 'it passes every example',
  };
}

/** The second checker compares texts, so that it does not rest on `isSame`. */
export function agreeing(examples: readonly Example[], answers: readonly Answer[] = []): boolean[] {
  return examples.map(({ output }, at) => {
    const value = returned(answers[at]);
    return value !== undefined && keyOf(value) === keyOf(output);
  });
}

function failureOn(split: string, examples: readonly Example[], checked: Checked | undefined): string | null {
  const at = firstMiss(examples, checked);
  return at === -1 ? null : `${split} example ${at + 1}: ${describeAnswer(checked?.answers[at])}`;
}

function firstMiss(examples: readonly Example[], checked: Checked | undefined): number {
  return examples.findIndex(({ output }, at) => !isSame(output, returned(checked?.answers[at])));
}

const inputsOf = (examples: readonly Example[]): Value[][] => examples.map(({ input }) => input);
const codesOf = (candidates: readonly Candidate[]): string[] => candidates.map(({ code }) => code);
