import type { RunEvent } from '../events.ts';
import type { RunDefinition } from '../run.ts';
import type { Draft, Outline } from './document.ts';

/** A run's log, as its trajectory draws on it. */
export interface Source {
  definition: RunDefinition;
  events: readonly RunEvent[];
  /** The fields of a step that come from its event: when it happened, and whether that was in another run. */
  stamp(event: RunEvent): Pick<Draft, 'timestamp' | 'is_copied_context'>;
}

/** Proctor's own agents have Proctor's version. A command has none but its folder's digest. */
export function agentOf({ spec: { agent, model: model_name } }: RunDefinition): Outline['agent'] {
  if (typeof agent === 'string') return { name: `proctor/${agent}`, model_name };
  if ('name' in agent) return { name: agent.name, version: agent.version, model_name };
  return { name: 'command', version: agent.folder ?? 'unknown', model_name };
}
