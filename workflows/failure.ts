import { ApplicationFailure, isCancellation, TemporalFailure } from '@temporalio/workflow';
import type { RunError } from '../core/events.ts';
import { type RunRef, restartFailure } from '../core/steps.ts';
import { anywhere } from './activities.ts';

/** Runs a phase. If it fails, that goes in the run's log, blamed on `source` unless the failure names its own. */
export async function recordingFailure(
  ref: RunRef,
  source: RunError['source'],
  phase: () => Promise<void>,
): Promise<void> {
  try {
    await phase();
  } catch (error) {
    if (isCancellation(error) || isRestart(error) || !(error instanceof TemporalFailure)) throw error;
    const cause = rootOf(error);
    const named =
      cause instanceof ApplicationFailure ? (cause.details?.[0] as RunError['source'] | undefined) : undefined;
    await anywhere().recordFailure({ ...ref, error: { source: named ?? source, message: cause.message } });
  }
}

export function isRestart(error: unknown): boolean {
  const cause = error instanceof Error && rootOf(error);
  return cause instanceof ApplicationFailure && cause.type === restartFailure;
}

function rootOf(failure: Error): Error {
  return failure.cause instanceof Error ? rootOf(failure.cause) : failure;
}
