import { type Run, runOf } from '../../core/run.ts';
import type { Database } from '../../db/database.ts';
import { getRun } from '../../db/runs.ts';

export async function readRun(db: Database, id: string): Promise<Run> {
  const { definition, status } = await getRun(db, id);
  return runOf(definition, status);
}
