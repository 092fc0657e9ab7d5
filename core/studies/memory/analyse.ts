import { meanOf } from '../../analysis/arm-report.ts';
import { buildReport, tidied } from '../../analysis/build-report.ts';
import { groupBy } from '../../comparison/group-by.ts';
import { count } from '../../render/figures.ts';
import { sum } from '../../statistics/summaries.ts';
import type { Conclusion, Evidence, Trial } from '../study.ts';
import type { HarvestFacts, MemoryFacts } from './observe.ts';
import type { MemoryArm, MemoryFindings, Row } from './shapes.ts';

type MemoryTrial = Trial<MemoryFacts, HarvestFacts>;

export function analyse({ trials, analysis, report }: Evidence<MemoryFacts, HarvestFacts>): Conclusion<MemoryFindings> {
  const observations = trials.map((trial) => {
    const { hasFired } = trial.facts?.reproposed ?? {};
    return { ...trial, value: hasFired === undefined ? null : Number(hasFired) };
  });
  const { comparisons } = buildReport(observations, {
    ...analysis,
    range: [0, 1],
    margin: undefined,
    complete: report.final,
  });
  const ofArm = (some: readonly MemoryTrial[], name: string): MemoryTrial[] => some.filter(({ arm }) => arm === name);
  const findings: MemoryFindings = {
    kind: 'memory',
    arms: analysis.arms.map((name) => armOf(name, ofArm(trials, name))),
    comparisons: comparisons.map(({ baseline, arm, difference, interval, p, pAdjusted, verdict }) => {
      const { sequential: _, ...tests } = p;
      return { baseline, arm, difference, interval, p: tests, pAdjusted, verdict };
    }),
    tasks: [...groupBy(trials, ({ task }) => task)].map(([task, some]) => ({
      task,
      arms: analysis.arms.map((name) => {
        const facts = factsOf(ofArm(some, name));
        const [reproposed, violated] = [firings(facts, 'reproposed'), firings(facts, 'violated')];
        const delivered = [...new Set(facts.map((each) => each.delivered))];
        return { name, n: reproposed.length, reproposed: sum(reproposed), violated: sum(violated), delivered };
      }),
    })),
    rows: trials.flatMap((trial) => (trial.run && trial.standing !== 'pending' ? rowOf(trial.run, trial) : [])),
  };
  return { findings: tidied(findings), warnings: warningsOf(trials) };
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
    ...harvestOf(trials.flatMap(({ followUp }) => followUp?.facts ?? [])),
  };
}

/** Verification is a search of the run's text, so it takes no tokens. */
function harvestOf(harvests: readonly HarvestFacts[]): Pick<MemoryArm, 'harvest' | 'cpaa' | 'cpaaUndefined'> {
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
    violations: facts && (facts.violated?.hasFired ? facts.violated.labels.length : 0),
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

function warningsOf(trials: readonly MemoryTrial[]): string[] {
  const say = (some: readonly unknown[], noun: string, rest: string): string[] =>
    some.length > 0 ? [`${count(some.length, noun)} ${rest}`] : [];
  const facts = factsOf(trials);
  return [
    ...say(
      facts.filter(({ reproposed }) => !reproposed),
      'run',
      'could not be examined, as a matcher took too long or the work was too large.',
    ),
    ...say(
      facts.filter(({ isIdle }) => isIdle),
      'run',
      'changed no file. That avoids every option, and lowers the rate.',
    ),
    ...say(
      trials.filter(({ followUp }) => followUp?.facts === null),
      'harvest',
      'failed, and passed nothing on.',
    ),
  ];
}
