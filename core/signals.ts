import { z } from 'zod';
import { limits } from './limits.ts';
import { type RunSpec, usesModel } from './run-spec.ts';
import type { RunStatus } from './run-status.ts';

const id = z.string().min(1).max(200).optional().describe('Signals with the same name and id have their effect once');

/** The bodies of a run's signals. The routes of the same names take the same bodies. */
export const signalSchemas = {
  pause: z.strictObject({ id }),
  resume: z.strictObject({ id }),
  intervene: z.strictObject({
    id,
    message: z
      .string()
      .max(limits.interventionCharacters)
      .refine((text) => text.trim() !== '', 'is empty')
      .describe("Added to the conversation, as the user, before the agent's next turn"),
  }),
};

export type SignalName = keyof typeof signalSchemas;

/** Where a signal's effect is kept in the run's log. */
export function signalKey(name: SignalName, signalId: string): string {
  return `signal/${name}/${encodeURIComponent(signalId.toWellFormed())}`;
}

export function whyNotSteerable({ agent }: RunSpec, status: RunStatus): string | null {
  if (!usesModel(agent)) return `the ${agent} agent has no model to read a message`;
  return status.stop || status.error ? 'the agent has stopped, so no turn is left to read a message' : null;
}
