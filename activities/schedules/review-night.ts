import { reportOf } from '../../core/experiments/report.ts';
import type { Night } from '../../core/schedules/night.ts';
import { concluded, noticePause } from '../../core/schedules/outcome.ts';
import { clamp } from '../../core/statistics/summaries.ts';
import type { NightRef } from '../../core/steps.ts';
import { listCells } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { getExperiment } from '../../db/experiments.ts';
import { changeNight, findNight } from '../../db/schedules.ts';
import { compareWithEarlier } from './compare-nights.ts';

export interface Review {
  /** When to look again; null once the night has ended. */
  restSeconds: number | null;
  hasAlerts: boolean;
}

/** Looks at the night's experiment, and concludes the night if that has ended. */
export async function reviewNight(db: Database, { nightId }: NightRef): Promise<Review> {
  const known = await findNight(db, nightId);
  const night = known?.experiment && !known.endedAt ? await follow(db, known, known.experiment) : known;
  if (!night) return { restSeconds: null, hasAlerts: false };
  const ageSeconds = (Date.now() - Date.parse(night.startedAt)) / 1000;
  return {
    // A short night is seen to end at once, and a long one costs a look a minute.
    restSeconds: night.endedAt ? null : clamp(Math.round(ageSeconds / 20), [1, 60]),
    hasAlerts: night.alerts.some(({ delivery }) => delivery === 'pending'),
  };
}

async function follow(db: Database, night: Night, experimentId: string): Promise<Night | undefined> {
  const experiment = await getExperiment(db, experimentId);
  const { status } = experiment;
  if (!status.endedAt) return changeNight(db, night.id, (stored) => noticePause(stored, status));

  const report = reportOf(experiment, await listCells(db, experiment));
  const cancelled = status.halt === 'cancelled';
  const since = cancelled || report.ledger.scored === 0 ? null : await compareWithEarlier(db, night, experiment);
  const outcome = { report, cancelled, since };
  return changeNight(db, night.id, (stored) => (stored.endedAt ? stored : concluded(stored, outcome, new Date())));
}
