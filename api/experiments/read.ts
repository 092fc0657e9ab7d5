import { refuseIdleMetric } from '../../core/comparison/idle-metric.ts';
import { type Experiment, experimentOf } from '../../core/experiments/experiment.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import { type ExperimentReport, reportOf } from '../../core/experiments/report.ts';
import { chargesOf, listCells, tallyCells } from '../../db/cells.ts';
import { type Database, inOneView } from '../../db/database.ts';
import { getExperiment } from '../../db/experiments.ts';
import { countPlaces } from '../../db/workers.ts';

export function readExperiment(db: Database, idOrName: string): Promise<Experiment> {
  return inOneView(db, async (tx) => {
    const record = await getExperiment(tx, idOrName);
    const progress = {
      tallies: await tallyCells(tx, record),
      ...(await chargesOf(tx, record.id)),
      places: await countPlaces(tx),
    };
    return experimentOf(record, progress, new Date());
  });
}

export async function reportExperiment(
  db: Database,
  idOrName: string,
  reading: Reading = {},
): Promise<ExperimentReport> {
  const { record, cells } = await inOneView(db, async (tx) => {
    const record = await getExperiment(tx, idOrName);
    return { record, cells: await listCells(tx, record) };
  });
  if (reading.metric !== undefined) {
    const scored = cells.flatMap(({ standing, result }) => (standing === 'scored' && result) || []);
    refuseIdleMetric(scored, reading.metric);
  }
  return reportOf(record, cells, reading);
}
