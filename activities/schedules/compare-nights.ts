import { analysisOf, observationsOf } from '../../core/experiments/analysis.ts';
import { isLastRound } from '../../core/experiments/rounds.ts';
import type { ExperimentRecord } from '../../core/experiments/status.ts';
import { groupBy } from '../../core/group-by.ts';
import { type Circumstances, changesBetween } from '../../core/schedules/changes.ts';
import type { Night, Since } from '../../core/schedules/night.ts';
import { type Measured, trendsOf } from '../../core/schedules/trends.ts';
import { listCells } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { getBlueprint, getExperiment } from '../../db/experiments.ts';
import { RunSets } from '../../db/run-sets.ts';
import { findSchedule, listNights } from '../../db/schedules.ts';

/** With the pinned baseline, or else the last usable night. Null if there is neither. */
export async function compareWithEarlier(
  db: Database,
  { schedule, number }: Night,
  experiment: ExperimentRecord,
): Promise<Since | null> {
  const [previous] = await listNights(db, schedule, { after: number, limit: 1, usable: true });
  const earlier = (await findSchedule(db, schedule))?.definition.baseline ?? previous?.experiment;
  if (!earlier) return null;
  const analysis = analysisOf(experiment);
  const { metric } = analysis;
  const before = await readSide(db, await getExperiment(db, earlier), metric);
  const tonight = await readSide(db, experiment, metric);
  return {
    experiment: earlier,
    metric,
    arms: trendsOf(before, tonight, analysis),
    changes: changesBetween(before, tonight),
  };
}

async function readSide(db: Database, experiment: ExperimentRecord, metric: string): Promise<Measured & Circumstances> {
  const { id, design } = experiment;
  const cells = (await listCells(db, experiment)).filter((cell) => isLastRound(design, cell));
  const observations = observationsOf(experiment, cells, metric);
  const scored = observations.flatMap(({ standing, run }) => (standing === 'scored' && run) || []);
  const runs = scored.length > 0 ? await new RunSets(db).attempts({ runs: scored }) : [];
  const byArm = [...groupBy(runs, (run) => run.experiment?.arm ?? '')];
  const first = await getBlueprint(db, id, { task: design.tasks[0]?.digest ?? '', arm: design.arms[0]?.name ?? '' });
  return {
    design,
    observations,
    proctorVersion: first.provenance.proctorVersion,
    conditions: new Map(byArm.map(([arm, own]) => [arm, [...new Set(own.map(({ conditions }) => conditions))]])),
  };
}
