import type { RunDefinition } from '../run.ts';
import { tidy } from '../score.ts';
import type { Metering } from '../usage.ts';
import { atifVersion, type Metrics, type Trajectory, type TrajectoryStep } from './schema.ts';

/** A step before it has its number, together with the trajectories that it hands work to. */
export type Draft = Omit<TrajectoryStep, 'step_id'> & { delegates?: Trajectory[] };

export interface Outline {
  /** What sets it apart among the run's trajectories. The run's own has none. */
  path: string[];
  agent: Omit<Trajectory['agent'], 'version'> & { version?: string };
  drafts: Draft[];
}

export function documentOf({ id, provenance }: RunDefinition, { path, agent, drafts }: Outline): Trajectory {
  const steps = drafts.map(({ delegates, ...step }, index): TrajectoryStep => {
    const references = delegates?.map(({ trajectory_id }) => ({ trajectory_id }));
    const results = [{ ...step.observation?.results[0], subagent_trajectory_ref: references }];
    return { step_id: index + 1, ...step, ...(references && { observation: { results } }) };
  });
  const subagents = drafts.flatMap(({ delegates = [] }) => delegates);
  const calls = paidCalls({ steps, subagent_trajectories: subagents });
  const isPlain = subagents.length === 0 && !steps.some((step) => step.is_copied_context);
  const total = (field: Exclude<keyof Metrics, 'extra'>): number | undefined => {
    const parts = calls.flatMap(({ metrics }) => metrics?.[field] ?? []);
    return parts.length === calls.length ? tidy(parts.reduce((sum, part) => sum + part, 0)) : undefined;
  };
  return {
    schema_version: atifVersion,
    session_id: id,
    trajectory_id: [id, ...path].join('/'),
    agent: { ...agent, version: agent.version ?? provenance.proctorVersion },
    steps,
    notes: isPlain ? undefined : 'Tokens and cost in final_metrics include subagents, and leave out copied steps.',
    final_metrics: {
      total_prompt_tokens: total('prompt_tokens'),
      total_completion_tokens: total('completion_tokens'),
      total_cached_tokens: total('cached_tokens'),
      total_cost_usd: total('cost_usd'),
      total_steps: steps.length,
    },
    subagent_trajectories: subagents.length > 0 ? subagents : undefined,
  };
}

function paidCalls(trajectory: Pick<Trajectory, 'steps' | 'subagent_trajectories'>): TrajectoryStep[] {
  const own = trajectory.steps.filter((step) => step.llm_call_count && !step.is_copied_context);
  return [...own, ...(trajectory.subagent_trajectories ?? []).flatMap(paidCalls)];
}

/** What is unknown is left out, and is never 0. */
export function meteredCall({ usage, usd, seconds }: Metering): Pick<Draft, 'llm_call_count' | 'metrics'> {
  const metrics = {
    prompt_tokens: usage?.inputTokens,
    completion_tokens: usage?.outputTokens,
    cached_tokens: usage?.cachedTokens,
    cost_usd: usd ?? undefined,
    extra: { cache_write_tokens: usage?.cacheWriteTokens, seconds },
  };
  return { llm_call_count: 1, metrics };
}
