import { buildReport } from '../analysis/build-report.ts';
import { observe, rangeOf } from '../analysis/metrics.ts';
import type { Observation } from '../analysis/observation.ts';
import { analysisOptionsSchema } from '../analysis/options.ts';
import type { Report } from '../analysis/report.ts';
import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';
import { someOf } from '../text.ts';
import type { Attempt, LastAttempt } from './attempts.ts';
import { type Conditions, tasksOnlyIn } from './differences.ts';
import { refuseIdleMetric } from './idle-metric.ts';
import { type Side, sides } from './plan-matching.ts';
import { type ComparisonRequest, flagOf, type Review } from './request.ts';
import { reviewConditions } from './review-conditions.ts';
import { flawDescriptions, isScored, reviewRuns } from './review-runs.ts';
import { entriesOf, refuseSharedWork } from './same-work.ts';

const objectionsShown = 10;

type Sets<Item> = Record<Side, readonly Item[]>;

/** The report on two sets of runs, or else one refusal with all that makes them unfit to compare. */
export function compare(given: Sets<Attempt>, request: ComparisonRequest, warnings: readonly string[] = []): Report {
  const { metric = 'score', vary = [], bootstrap, seed, failOn } = request;
  refuseSharedWork(given);
  const { sets, ...ofTasks } = onSharedTasks(mapSets(given, entriesOf), request);
  const scored = mapSets(sets, (entries) => entries.filter((entry) => isScored(entry, request)));
  const reviews = [reviewConditions(mapSets(scored, distinctConditions), vary), ofTasks, reviewRuns(sets, request)];
  refuse(reviews);
  refuseIdleMetric(
    [...scored.baseline, ...scored.candidate].map(({ result }) => result),
    metric,
  );

  const names = namesOf(request);
  const observations = sides.flatMap((side) => sets[side].map((entry) => observationOf(entry, names[side], request)));
  const isScripted = sides.some((side) => scored[side].some(({ scripted }) => scripted));
  return buildReport(observations, {
    ...analysisOptionsSchema.strip().parse(request),
    ...{ id: null, name: `${names.candidate} against ${names.baseline}`, arms: [names.baseline, names.candidate] },
    ...{ metric, range: rangeOf(metric), bootstrap, seed, failOn },
    complete: observations.every(({ standing }) => standing !== 'pending'),
    warnings: [
      ...warnings,
      ...reviews.flatMap(({ warnings }) => warnings),
      ...(isScripted ? ['A script answered in some of these runs, and not a model.'] : []),
    ],
  });
}

function onSharedTasks(
  all: Sets<LastAttempt>,
  { sharedTasks }: ComparisonRequest,
): Review & { sets: Sets<LastAttempt> } {
  const { baseline, candidate } = mapSets(all, distinctConditions);
  const only = { baseline: tasksOnlyIn(baseline, candidate), candidate: tasksOnlyIn(candidate, baseline) };
  const facts = sides
    .filter((side) => only[side].length > 0)
    .map((side) => `only the ${side} has runs of ${someOf(only[side].map((task) => quote(task)))}`);
  const unshared = new Set([...only.baseline, ...only.candidate]);
  const sets = mapSets(all, (entries) => entries.filter(({ task }) => !unshared.has(task.name)));
  if (sets.baseline.length === 0)
    throw new InputError(`the sets have no task in common: ${facts.join(', and ')}; run both on the same tasks`);
  if (sharedTasks) return { sets, objections: [], warnings: facts.map((fact) => `Left out, as ${fact}.`) };
  const remedy = `leave such tasks out with ${flagOf('sharedTasks')}`;
  return { sets, objections: facts.map((problem) => ({ problem, remedy })), warnings: [] };
}

function refuse(reviews: readonly Review[]): void {
  const lines = reviews.flatMap(({ objections }) => objections).map(({ problem, remedy }) => `- ${problem}; ${remedy}`);
  if (lines.length === 0) return;
  const rest = lines.length > objectionsShown ? [`and ${lines.length - objectionsShown} more`] : [];
  throw new InputError(
    ['these runs cannot be compared fairly:', ...lines.slice(0, objectionsShown), ...rest].join('\n'),
  );
}

function observationOf(entry: LastAttempt, arm: string, request: ComparisonRequest): Observation {
  const { id, task, result, flaw, retries, isUnstarted } = entry;
  const place = { task: task.name, arm, run: isUnstarted ? null : id, retries };
  const verdict: Partial<Attempt['result']> = isScored(entry, request)
    ? { standing: 'scored', reason: null }
    : flaw === 'fork' || flaw === 'follow-up' || flaw === 'chained' || flaw === 'steered'
      ? { standing: 'partial', reason: flawDescriptions[flaw] }
      : {};
  return observe({ ...result, ...verdict }, request.metric ?? 'score', place);
}

function namesOf({ baseline, candidate }: ComparisonRequest): Record<Side, string> {
  const areArms = 'arm' in baseline && 'arm' in candidate && baseline.arm !== candidate.arm;
  const names = {
    baseline: baseline.name ?? (areArms ? baseline.arm : 'baseline'),
    candidate: candidate.name ?? (areArms ? candidate.arm : 'candidate'),
  };
  if (names.baseline !== names.candidate) return names;
  throw new InputError(`both sets are named ${quote(names.baseline)}; give one of them another name`);
}

function distinctConditions(attempts: readonly Attempt[]): Conditions[] {
  return [...new Set(attempts.map(({ conditions }) => conditions))];
}

function mapSets<From, To>(sets: Sets<From>, change: (items: readonly From[]) => To[]): Sets<To> {
  return { baseline: change(sets.baseline), candidate: change(sets.candidate) };
}
