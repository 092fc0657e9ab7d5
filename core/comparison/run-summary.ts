import { type Result, resultOf } from '../analysis/metrics.ts';
import { regradeFingerprint } from '../define-run.ts';
import { type RunDefinition, runOf } from '../run.ts';
import type { RunStatus } from '../run-status.ts';
import { isMeasured } from '../score.ts';
import type { Conditions } from './conditions.ts';

/** The little that pooling needs of a run, so that a whole installation's runs fit in memory. */
export interface RunSummary
  extends Pick<RunDefinition, 'id' | 'task' | 'setup' | 'key' | 'parent' | 'experiment' | 'createdAt'> {
  agent: string;
  model: string | null;
  scripted: boolean;
  conditions: Conditions;
  result: Result;
  /** Whether the agent stopped by itself or at a limit, so that a grading of its files is a whole measurement. */
  isWorkWhole: boolean;
  /** Set if the grading failed: the `key` that a regrade on the same task has. */
  regradeKey: string | null;
}

export function summaryOf(definition: RunDefinition, status: RunStatus, conditions: Conditions): RunSummary {
  const { id, task, setup, key, parent, experiment, createdAt, spec, provenance } = definition;
  const { outcome, error, stop, checks } = status;
  const isRegrade = parent?.kind === 'regrade';
  const isWorkWhole = isRegrade || stop !== null || (outcome === 'finished' && error === null);
  const isGraded = outcome === 'finished' && checks.every((check) => isMeasured(check.status));
  return {
    ...{ id, task, setup, key, parent, experiment, createdAt, conditions, isWorkWhole },
    agent: spec.agent,
    model: spec.model ?? null,
    scripted: provenance.scripted,
    result: resultOf(runOf(definition, status)),
    regradeKey: outcome && isWorkWhole && !isGraded ? regradeFingerprint(definition, task.digest).key : null,
  };
}
