import { z } from 'zod';
import { tidy } from '../score.ts';
import type { Design } from './design.ts';
import type { Training } from './training.ts';

export const experimentStateSchema = z.enum(['running', 'paused', 'finished', 'cancelled']);
export type ExperimentState = z.infer<typeof experimentStateSchema>;

export const pauseSchema = z.object({
  by: z
    .enum(['operator', 'provider', 'pilot', 'trainer'])
    .describe('`provider` is a bad key, an exhausted quota, or an arm whose runs all error'),
  reason: z.string().nullable(),
});
export type Pause = z.infer<typeof pauseSchema>;

export const capNames = ['usd', 'tokens', 'wallSeconds'] as const;
export type Cap = (typeof capNames)[number];

export const haltSchema = z.enum(['answer', ...capNames, 'cancelled']);
export type Halt = z.infer<typeof haltSchema>;

export interface ExperimentStatus {
  /** How many groups, from the first, have been taken up. */
  admitted: number;
  /** How many groups to run before pausing for a forecast. */
  pilot: number | null;
  pause: Pause | null;
  /** Why no further group is taken up. */
  halt: Halt | null;
  looks: number;
  /** By arm, the attempts whose work a retry did not keep, because of what an operator did. */
  begunAgain?: { arm: string; runs: number }[];
  trainings?: Training[];
  /** The first task that was not whole when early stopping last looked. */
  lookedAt: string | null;
  /** Wall time: what was counted before `since`, which is null while the clock stands. */
  clock: { seconds: number; since: string | null };
  endedAt: string | null;
}

export interface ExperimentRecord {
  id: string;
  name: string;
  /** The schedule that started it. */
  schedule: string | null;
  design: Design;
  status: ExperimentStatus;
  createdAt: string;
}

export function initialExperimentStatus(pilot: number | null, now: Date): ExperimentStatus {
  const clock = { seconds: 0, since: now.toISOString() };
  return { admitted: 0, pilot, pause: null, halt: null, looks: 1, lookedAt: null, clock, endedAt: null };
}

export function experimentStateOf({ endedAt, halt, pause }: ExperimentStatus): ExperimentState {
  if (endedAt) return halt === 'cancelled' ? 'cancelled' : 'finished';
  return pause ? 'paused' : 'running';
}

export function isCap(halt: Halt | null): halt is Cap {
  return capNames.some((cap) => cap === halt);
}

export function wallSecondsOf({ clock: { seconds, since } }: ExperimentStatus, now: Date): number {
  return tidy(seconds + (since === null ? 0 : Math.max(0, now.getTime() - Date.parse(since)) / 1000));
}

/** Every change to `pause` or `endedAt` goes through here, which keeps the clock. */
export function changeStatus(
  status: ExperimentStatus,
  changes: Partial<ExperimentStatus>,
  now: Date,
): ExperimentStatus {
  const next = { ...status, ...changes };
  const runs = !next.pause && !next.endedAt;
  if (runs === (status.clock.since !== null)) return next;
  return { ...next, clock: { seconds: wallSecondsOf(status, now), since: runs ? now.toISOString() : null } };
}

export type Command = { name: 'pause'; pause: Pause } | { name: 'resume' | 'cancel' };

/** Each can be repeated, and does nothing to an experiment that has ended. */
export function obey(status: ExperimentStatus, command: Command, now: Date): ExperimentStatus {
  if (status.endedAt || status.halt === 'cancelled') return status;
  if (command.name === 'pause') return changeStatus(status, { pause: status.pause ?? command.pause }, now);
  return changeStatus(status, { pause: null, ...(command.name === 'cancel' && { halt: 'cancelled' }) }, now);
}
