import { meanOf } from '../../analysis/arm-report.ts';
import { buildReport, tidied } from '../../analysis/build-report.ts';
import { rangeOf } from '../../analysis/metrics.ts';
import { groupBy } from '../../group-by.ts';
import { sum } from '../../statistics/summaries.ts';
import type { Conclusion, Evidence, Trial } from '../study.ts';
import type { HarvestFacts, MemoryFacts } from './observe.ts';
import type { MemoryArm, MemoryFindings, Row } from './shapes.ts';
import { warningsOf } from './warnings.ts';

type MemoryTrial = Trial<MemoryFacts, HarvestFacts>;

/** An arm that is expected to score higher is expected to re-propose less. */
const opposites = { higher: 'lower', lower: 'higher', 'two-sided': 'two-sided' } as const;

export function analyse(evidence: Evidence<MemoryFacts, HarvestFacts>): Conclusion<MemoryFindings> {
  const { trials, analysis, report } = evidence;
  const observations = trials.map((trial) => {
    const { hasFired } = trial.facts?.reproposed ?? {};
    return { ...trial, value: hasFired === undefined ? null : Number(hasFired) };
  });
  const { comparisons } = buildReport(observations, {
    ...analysis,
    range: [0, 1],
    margin: undefined,
    alternative: rangeOf(analysis.metric) ? opposites[analysis.alternative ?? 'two-sided'] : 'two-sided',
    complete: report.final,
  });
  const ofArm = (some: readonly MemoryTrial[], name: string): MemoryTrial[] => some.filter(({ arm }) => arm === name);
  const findings: MemoryFindings = {
    kind: 'memory',
    arms: analysis.arms.map((name) => armOf(name, ofArm(trials, name))),
    comparisons: comparisons.map(({ baseline, arm, difference, interval, p, decidedBy, pAdjusted, verdict }) => {
      const { sequential: _, ...tests } = p;
      return { baseline, arm, difference, interval, p: tests, decidedBy, pAdjusted, verdict };
    }),
    tasks: [...groupBy(trials, ({ task }) => task)].map(([task, some]) => ({
      task,
      arms: analysis.arms.map((name) => {
        const facts = factsOf(ofArm(some, name));
        const [reproposed, violated] = [firings(facts, 'reproposed'), firings(facts, 'violated')];
        const delivered = [...new Set(facts.map((each) => each.delivered))];
        const violations = { violated: sum(violated), violatedOf: violated.length };
        return { name, n: reproposed.length, reproposed: sum(reproposed), ...violations, delivered };
      }),
    })),
    rows: trials.flatMap((trial) => (trial.run && trial.standing !== 'pending' ? rowOf(trial.run, trial) : [])),
  };
  return { findings: tidied(findings), warnings: warningsOf(evidence, findings) };
}

const factsOf = (trials: readonly MemoryTrial[]): MemoryFacts[] => trials.flatMap(({ facts }) => facts ?? []);

function firings(facts: readonly MemoryFacts[], name: 'reproposed' | 'violated'): number[] {
  return facts.flatMap((each) => (each[name] ? Number(each[name].hasFired) : []));
}

function armOf(name: string, trials: readonly MemoryTrial[]): MemoryArm {
  const facts = factsOf(trials);
  const reproposed = firings(facts, 'reproposed');
  return {
    name,
    memory: facts[0]?.memory ?? null,
    n: reproposed.length,
    reproposalRate: meanOf(reproposed),
    violationRate: meanOf(firings(facts, 'violated')),
    idleRate: meanOf(facts.map(({ isIdle }) => Number(isIdle))),
    turns: meanOf(facts.map(({ turns }) => turns)),
    tokens: meanOf(trials.filter((trial) => trial.facts).map(({ tokens }) => tokens)),
    ...harvestOf(trials.flatMap(({ followUp }) => followUp ?? [])),
  };
}

/** Verification is a search of the run's text, so it takes no tokens. A harvest that failed was paid for all the same. */
function harvestOf(
  followUps: readonly NonNullable<MemoryTrial['followUp']>[],
): Pick<MemoryArm, 'harvest' | 'cpaa' | 'cpaaUndefined'> {
  const harvests = followUps.map(({ facts, tokens }) => facts ?? { accepted: [], rejected: [], tokens });
  if (harvests.length === 0) return { harvest: null, cpaa: null, cpaaUndefined: 'nothing was harvested' };
  const total = (name: 'accepted' | 'rejected'): number => sum(harvests.map((each) => each[name].length));
  const known = harvests.flatMap(({ tokens }) => tokens ?? []);
  const [accepted, tokens] = [total('accepted'), known.length === harvests.length ? sum(known) : null];
  const harvest = {
    runs: harvests.length,
    accepted,
    rejected: total('rejected'),
    tokens,
    verificationTokens: 0,
  } as const;
  if (tokens === null) return { harvest, cpaa: null, cpaaUndefined: 'the provider did not report its usage' };
  if (accepted === 0) return { harvest, cpaa: null, cpaaUndefined: 'no record was accepted' };
  return { harvest, cpaa: tokens / accepted, cpaaUndefined: null };
}

const stoppedBy: Record<string, string> = {
  done: 'completed',
  turns: 'over-turns',
  tokens: 'over-tokens',
  seconds: 'timeout',
};

function rowOf(run: string, { task, arm, repeat, tokens, seconds, facts, followUp }: MemoryTrial): Row {
  return {
    run_id: run,
    task,
    cond: arm,
    seed: repeat,
    reproposed: facts?.reproposed?.hasFired ?? null,
    violations: facts?.isExamined ? (facts.violated?.hasFired ? facts.violated.labels.length : 0) : null,
    turns: facts?.turns ?? null,
    tokens,
    stopped_by: facts ? (stoppedBy[facts.stopReason] ?? facts.stopReason) : 'error',
    duration_ms: seconds && Math.round(seconds * 1000),
    driver: facts?.agent ?? null,
    started_at: facts?.startedAt ?? null,
    simulated: facts?.scripted ?? null,
    matched: facts?.reproposed?.labels ?? [],
    accepted_records: followUp?.facts?.accepted.length ?? null,
  };
}
