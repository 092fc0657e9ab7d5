import { Context } from '@temporalio/activity';
import { InputError, messageOf } from '../../core/errors.ts';
import { refused } from '../../core/schedules/outcome.ts';
import type { NightRef, ScheduleRef } from '../../core/steps.ts';
import { isOutage, withoutQuery } from '../../db/database.ts';
import { findSubmittedExperiment } from '../../db/experiments.ts';
import { beginNight, changeNight, getSchedule } from '../../db/schedules.ts';
import type { Dependencies } from '../context.ts';

/** About five minutes. A night that is caught up just after a boot may come before the Docker engine does. */
const attempts = 150;

/** Submits the night's experiment once, however often it is called, or records why it cannot. */
export async function submitNight(
  { db, submitExperiment }: Dependencies,
  { schedule, nightId }: ScheduleRef & NightRef,
): Promise<void> {
  const night = await beginNight(db, schedule, nightId);
  if (!night || night.experiment || night.endedAt) return;
  try {
    const { definition } = await getSchedule(db, schedule);
    const experiment = await submitExperiment({ spec: definition.experiment, schedule }, nightId);
    await changeNight(db, nightId, (stored) => ({ ...stored, experiment }));
  } catch (error) {
    // An earlier attempt may have submitted the schedule as it was before an update.
    const earlier = await findSubmittedExperiment(db, nightId);
    const isFinal = error instanceof InputError || (!isOutage(error) && Context.current().info.attempt >= attempts);
    if (!earlier && !isFinal) throw error;
    await changeNight(db, nightId, (stored) =>
      earlier ? { ...stored, experiment: earlier.id } : refused(stored, messageOf(withoutQuery(error)), new Date()),
    );
  }
}
