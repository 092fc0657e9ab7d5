import { tidied } from '../../analysis/build-report.ts';
import { InputError } from '../../errors.ts';
import { quote } from '../../parse.ts';
import { count } from '../../render/figures.ts';
import type { Study, Trial } from '../study.ts';
import { type FixFacts, observeFix, observeReview } from './observe.ts';
import { rankArms } from './rank.ts';
import { render } from './render.ts';
import { reviewTaskOf } from './review-task.ts';
import type { Attempt, FixesFindings, FixesOptions, Review } from './shapes.ts';

const reviewTurns = 50;
const lostReview: Review = { problem: 'the review did not run to its end', claimed: 0, held: 0, claims: [] };

/** Is a model good at fixing? An attempt must close its finding, break no test, and bring in no new defect. */
export const fixes: Study<FixesOptions, FixFacts, FixesFindings, Review> = {
  measures: ['changes'],
  observe: observeFix,
  render,

  check(_options, _arms, tasks) {
    const other = tasks.find(({ checks }) => checks.filter(({ kind }) => kind === 'fix').length !== 1);
    if (!other) return;
    const cause = `task ${quote(other.name)} is not a finding, which has one check of the kind "fix"`;
    throw new InputError(`experiment: study: ${cause}; write one, or find some with: proctor findings`);
  },

  followUp: {
    spec: ({ reviewer, reviewBudget }) => ({
      agent: 'reviewer',
      model: reviewer,
      budget: { turns: reviewTurns, ...reviewBudget },
    }),
    taskFrom: reviewTaskOf,
    isWanted: ({ sound, diff }) => sound && diff.files > 0,
    observe: observeReview,
  },

  analyse({ reviewer }, { trials, analysis, report }) {
    const attempts = trials.flatMap(attemptOf);
    const findings: FixesFindings = {
      kind: 'fixes',
      reviewer,
      ...tidied(rankArms(analysis.arms, attempts, report.level)),
      attempts,
    };
    return { findings, warnings: warningsOf(attempts) };
  },
};

function attemptOf({ task: finding, arm, repeat, run, facts, followUp }: Trial<FixFacts, Review>): Attempt[] {
  if (!facts || !run) return [];
  const review = followUp && { run: followUp.run, ...(followUp.facts ?? lostReview) };
  const isEmpty = facts.sound && facts.diff.files === 0;
  const clean = review && !review.problem ? review.held === 0 : isEmpty || null;
  return [{ finding, arm, repeat, run, ...facts, clean, review }];
}

function warningsOf(attempts: readonly Attempt[]): string[] {
  const unsound = new Map(
    attempts.flatMap(({ sound, finding, detail }) => (sound ? [] : [[finding, detail] as const])),
  );
  const unreviewed = attempts.filter(({ review }) => review?.problem).length;
  const byExitCode = new Set(
    attempts.flatMap((each) => (each.sound && each.evidence === 'exit-code' ? each.finding : [])),
  );
  return [
    ...[...unsound].map(([finding, detail]) => `The ranking leaves out ${quote(finding)}, as ${detail}.`),
    ...(unreviewed > 0
      ? [
          `${count(unreviewed, 'review')} gave no verdict. An attempt whose outcome turns on one is left out of the ranking.`,
        ]
      : []),
    ...(byExitCode.size > 0
      ? [
          `For ${count(byExitCode.size, 'finding')} no test results could be read, so only an exit code shows what is intact.`,
        ]
      : []),
  ];
}
