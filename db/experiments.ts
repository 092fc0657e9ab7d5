import { and, desc, eq, inArray, lt, or, type SQL, sql } from 'drizzle-orm';
import { NotFoundError } from '../core/errors.ts';
import type { Blueprint } from '../core/experiments/design.ts';
import {
  type Command,
  type ExperimentRecord,
  type ExperimentState,
  experimentStateOf,
  obey,
} from '../core/experiments/status.ts';
import { quote } from '../core/parse.ts';
import type { RunDefinition } from '../core/run.ts';
import type { Database } from './database.ts';
import type { Submission } from './runs.ts';
import { blueprints, experiments } from './schema.ts';

const { id, name, schedule, design, status, createdAt } = experiments;
const record = { id, name, schedule, design, status, createdAt };

const blueprintsPerQuery = 50;

/** Stores nothing, and returns false, if the idempotency key is taken. */
export async function insertExperiment(
  db: Database,
  experiment: ExperimentRecord,
  submission: Submission,
): Promise<boolean> {
  const created = await db
    .insert(experiments)
    .values({ ...experiment, state: experimentStateOf(experiment.status), ...submission })
    .onConflictDoNothing({ target: experiments.idempotencyKey })
    .returning({ id });
  return created.length > 0;
}

export async function findSubmittedExperiment(
  db: Database,
  idempotencyKey: string,
): Promise<{ id: string; requestHash: string } | undefined> {
  const { requestHash } = experiments;
  return (
    await db.select({ id, requestHash }).from(experiments).where(eq(experiments.idempotencyKey, idempotencyKey))
  )[0];
}

/** A name means the newest experiment that has it. */
export async function getExperiment(db: Database, idOrName: string): Promise<ExperimentRecord> {
  const [found] = await db
    .select(record)
    .from(experiments)
    .where(or(eq(id, idOrName), eq(name, idOrName.normalize())))
    .orderBy(desc(eq(id, idOrName)), desc(experiments.position))
    .limit(1);
  if (!found) throw new NotFoundError(`there is no experiment ${quote(idOrName)}; list them with: proctor experiments`);
  return found;
}

export interface ExperimentFilter {
  state?: ExperimentState;
  name?: string;
  schedule?: string;
  /** The id of the last experiment on the page before. */
  after?: string;
  limit: number;
}

/** Newest first. */
export async function listExperiments(db: Database, filter: ExperimentFilter): Promise<ExperimentRecord[]> {
  const positionOf = async (after: string): Promise<SQL> =>
    sql`(select position from experiments where id = ${(await getExperiment(db, after)).id})`;
  const where = and(
    filter.state && eq(experiments.state, filter.state),
    filter.name === undefined ? undefined : eq(name, filter.name.normalize()),
    filter.schedule === undefined ? undefined : eq(schedule, filter.schedule),
    filter.after === undefined ? undefined : lt(experiments.position, await positionOf(filter.after)),
  );
  return db.select(record).from(experiments).where(where).orderBy(desc(experiments.position)).limit(filter.limit);
}

export async function experimentIds(db: Database, states: readonly ExperimentState[]): Promise<string[]> {
  return (await db.select({ id }).from(experiments).where(inArray(experiments.state, states))).map((row) => row.id);
}

/** Every change to an experiment or its cells is made in here, one at a time. `change` alters the record in place. */
export function withExperiment<T>(
  db: Database,
  experimentId: string,
  change: (experiment: ExperimentRecord, tx: Database) => T | Promise<T>,
): Promise<T> {
  return db.transaction(async (tx) => {
    const [before] = await tx.select(record).from(experiments).where(eq(id, experimentId)).for('no key update');
    if (!before) throw new NotFoundError(`there is no experiment ${quote(experimentId)}`);
    const experiment = { ...before };
    const result = await change(experiment, tx);
    const changes = {
      status: experiment.status,
      state: experimentStateOf(experiment.status),
      design: experiment.design === before.design ? undefined : experiment.design,
    };
    await tx.update(experiments).set(changes).where(eq(id, experimentId));
    return result;
  });
}

export function commandExperiment(db: Database, experimentId: string, command: Command): Promise<void> {
  return withExperiment(db, experimentId, (experiment) => {
    experiment.status = obey(experiment.status, command, new Date());
  });
}

export async function insertBlueprints(db: Database, experimentId: string, added: readonly Blueprint[]): Promise<void> {
  const rows = added.map((blueprint) => ({ experimentId, ...blueprint }));
  while (rows.length > 0) await db.insert(blueprints).values(rows.splice(0, blueprintsPerQuery));
}

export async function getBlueprint(
  db: Database,
  experimentId: string,
  { task, arm, round = 0 }: { task: string; arm: string; round?: number },
): Promise<RunDefinition> {
  const [row] = await db
    .select({ definition: blueprints.definition })
    .from(blueprints)
    .where(
      and(
        eq(blueprints.experimentId, experimentId),
        eq(blueprints.task, task),
        eq(blueprints.arm, arm),
        eq(blueprints.round, round),
      ),
    );
  if (!row) throw new Error(`experiment ${experimentId} has no run of arm ${quote(arm)} on task ${task}`);
  return row.definition;
}
