import { agentName } from '../agents/spec.ts';
import { type Result, resultOf } from '../analysis/metrics.ts';
import { regradeFingerprint } from '../define-run.ts';
import { quote } from '../parse.ts';
import { type Membership, type RunDefinition, runOf } from '../run.ts';
import { initialStatus, type RunStatus } from '../run-status.ts';
import { isMeasured } from '../score.ts';
import { type Conditions, conditionsOf } from './conditions.ts';

/** The little that pooling needs of a run, so that a whole installation's runs fit in memory. */
export interface RunSummary
  extends Pick<RunDefinition, 'id' | 'task' | 'setup' | 'key' | 'parent' | 'experiment' | 'createdAt'> {
  agent: string;
  model: string | null;
  scripted: boolean;
  isChained: boolean;
  isValidation: boolean;
  conditions: Conditions;
  result: Result;
  /** Whether the agent stopped by itself or at a limit, so that a grading of its files is a whole measurement. */
  isWorkWhole: boolean;
  /** Set if the grading failed: the `key` that a regrade on the same task has. */
  regradeKey: string | null;
  /** An experiment planned it and has made no run for it, so `id` only describes it. */
  isUnstarted?: true;
}

export function summaryOf(definition: RunDefinition, status: RunStatus, conditions: Conditions): RunSummary {
  const { id, task, setup, key, parent, experiment, createdAt, spec, provenance } = definition;
  const { outcome, error, stop, checks } = status;
  const isRegrade = parent?.kind === 'regrade';
  const isWorkWhole = isRegrade || stop !== null || (outcome === 'finished' && error === null);
  const isGraded = outcome === 'finished' && checks.every((check) => isMeasured(check.status));
  return {
    ...{ id, task, setup, key, parent, experiment, createdAt, conditions, isWorkWhole },
    agent: agentName(spec.agent),
    model: spec.model ?? null,
    scripted: provenance.scripted,
    isChained: definition.carried !== undefined,
    isValidation: definition.validation === true,
    result: resultOf(runOf(definition, status)),
    regradeKey: outcome && isWorkWhole && !isGraded ? regradeFingerprint(definition, task.digest).key : null,
  };
}

/** Stand-ins for an arm's planned runs of one task that were not started, which keep them in a ledger. */
export function unstartedRuns(
  blueprint: RunDefinition,
  places: readonly Membership[],
  hasEnded: boolean,
): RunSummary[] {
  const status: RunStatus = { ...initialStatus, outcome: hasEnded ? 'cancelled' : null };
  const summary = summaryOf(blueprint, status, conditionsOf(blueprint));
  return places.map((experiment) => {
    const id = `repeat ${experiment.repeat} of ${quote(blueprint.task.name)} in ${experiment.id}/${experiment.arm}`;
    return { ...summary, id, experiment, isUnstarted: true };
  });
}

/** The order in which runs were stored will not do, since an import stores them in any. */
export function oldestFirst<Item extends Pick<RunSummary, 'createdAt'>>(runs: readonly Item[]): Item[] {
  return runs.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}
