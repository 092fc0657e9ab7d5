import { sql } from 'drizzle-orm';
import {
  bigserial,
  boolean,
  customType,
  doublePrecision,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
} from 'drizzle-orm/pg-core';
import type { Result } from '../core/analysis/metrics.ts';
import type { Standing } from '../core/analysis/observation.ts';
import type { RunEvent } from '../core/events.ts';
import type { Design } from '../core/experiments/design.ts';
import type { ExperimentState, ExperimentStatus } from '../core/experiments/status.ts';
import type { ModelChange, Provider } from '../core/provider.ts';
import type { BackendName, RunDefinition } from '../core/run.ts';
import type { Place, RunState, RunStatus } from '../core/run-status.ts';
import type { Night } from '../core/schedules/night.ts';
import type { ScheduleDefinition, ScheduleRecord } from '../core/schedules/schedule.ts';
import type { Task } from '../core/tasks/task.ts';

// Documents are `json`, not `jsonb`: it keeps NUL and half surrogates, which models and commands do produce.

const bytea = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** One row, written together with the default providers. */
export const installation = pgTable('installation', {
  only: integer('only').primaryKey().default(1),
  id: text('id').notNull(),
});

export const tasks = pgTable(
  'tasks',
  {
    digest: text('digest').primaryKey(),
    name: text('name').notNull(),
    definition: json('definition').$type<Task>().notNull(),
    /** A name means the task that was last uploaded under it. */
    uploadedAt: timestamp('uploaded_at', { withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [index('tasks_by_name').on(table.name, table.uploadedAt)],
);

/** Folders that tasks were uploaded from, which sandboxes on the same machine must not see. */
export const taskSources = pgTable('task_sources', { path: text('path').primaryKey() });

/** Tasks' and agents' files, and snapshot packs, in chunks. */
export const blobs = pgTable(
  'blobs',
  {
    owner: text('owner').notNull(),
    name: text('name').notNull(),
    chunk: integer('chunk').notNull(),
    content: bytea('content').notNull(),
  },
  (table) => [primaryKey({ columns: [table.owner, table.name, table.chunk] })],
);

/** What never changes about a run. */
export const runs = pgTable(
  'runs',
  {
    id: text('id').primaryKey(),
    position: bigserial('position', { mode: 'number' }).notNull().unique(),
    taskDigest: text('task_digest')
      .notNull()
      .references(() => tasks.digest),
    setup: text('setup').notNull(),
    key: text('key').notNull(),
    /** No reference: an imported run keeps the id of an experiment that ran elsewhere. */
    experimentId: text('experiment_id'),
    arm: text('arm'),
    /** The agent's and the judge's. */
    providers: text('providers').array().notNull(),
    definition: json('definition').$type<RunDefinition>().notNull(),
    idempotencyKey: text('idempotency_key').unique(),
    requestHash: text('request_hash').notNull(),
  },
  (table) => [
    index('runs_by_task').on(table.taskDigest, table.position),
    index('runs_by_setup').on(table.setup),
    index('runs_by_key').on(table.key),
    index('runs_by_experiment').on(table.experimentId, table.position),
  ],
);

/** The end of a run's log and what the log adds up to. Every append moves it, which is what orders appends. */
export const heads = pgTable(
  'heads',
  {
    runId: text('run_id')
      .primaryKey()
      .references(() => runs.id),
    seq: integer('seq').notNull(),
    state: text('state').$type<RunState>().notNull(),
    place: text('place').$type<Place>().notNull(),
    worker: text('worker'),
    /** The status's `charged`. */
    usd: doublePrecision('usd').notNull().default(0),
    tokens: doublePrecision('tokens').notNull().default(0),
    status: json('status').$type<RunStatus>().notNull(),
    /** When its snapshots were deleted. */
    prunedAt: timestamp('pruned_at', { withTimezone: true }),
  },
  (table) => [
    index('heads_by_state').on(table.state),
    index('heads_by_place').on(table.place).where(sql`${table.place} <> 'none'`),
  ],
);

export const events = pgTable(
  'events',
  {
    runId: text('run_id')
      .notNull()
      .references(() => runs.id),
    seq: integer('seq').notNull(),
    /** Names the step that wrote the event, on the first event of that step. */
    key: text('key'),
    event: json('event').$type<RunEvent>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.seq] }), uniqueIndex('events_once').on(table.runId, table.key)],
);

/** The images that Proctor built or saved, and each run that has worked with one. */
export const imageUses = pgTable(
  'image_uses',
  {
    image: text('image').notNull(),
    backend: text('backend').$type<BackendName>().notNull(),
    runId: text('run_id')
      .notNull()
      .references(() => runs.id),
    usedAt: timestamp('used_at', { withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.image, table.runId] })],
);

export const experiments = pgTable(
  'experiments',
  {
    id: text('id').primaryKey(),
    position: bigserial('position', { mode: 'number' }).notNull().unique(),
    name: text('name').notNull(),
    schedule: text('schedule'),
    design: json('design').$type<Design>().notNull(),
    state: text('state').$type<ExperimentState>().notNull(),
    status: json('status').$type<ExperimentStatus>().notNull(),
    createdAt: text('created_at').notNull(),
    idempotencyKey: text('idempotency_key').unique(),
    requestHash: text('request_hash').notNull(),
  },
  (table) => [index('experiments_by_name').on(table.name, table.position)],
);

/** An arm's run of a task as it was resolved at submission, so that no later change of settings can reach it. */
export const blueprints = pgTable(
  'blueprints',
  {
    experimentId: text('experiment_id')
      .notNull()
      .references(() => experiments.id),
    task: text('task')
      .notNull()
      .references(() => tasks.digest),
    arm: text('arm').notNull(),
    round: integer('round').notNull().default(0),
    definition: json('definition').$type<RunDefinition>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.experimentId, table.task, table.arm, table.round] })],
);

/** The ledger: a row for every planned run. */
export const cells = pgTable(
  'cells',
  {
    experimentId: text('experiment_id')
      .notNull()
      .references(() => experiments.id),
    position: integer('position').notNull(),
    group: integer('group').notNull(),
    task: text('task').notNull(),
    arm: text('arm').notNull(),
    repeat: integer('repeat').notNull(),
    round: integer('round').notNull().default(0),
    runs: text('runs').array().notNull().default([]),
    open: text('open'),
    standing: text('standing').$type<Standing>().notNull().default('pending'),
    result: json('result').$type<Result>(),
    facts: json('facts'),
    followUps: text('follow_ups').array().notNull().default([]),
    followUpFacts: json('follow_up_facts'),
    retries: integer('retries').notNull().default(0),
    retriesLeft: integer('retries_left').notNull(),
    afresh: boolean('afresh').notNull().default(false),
    usd: doublePrecision('usd'),
    tokens: doublePrecision('tokens'),
    wallSeconds: doublePrecision('wall_seconds'),
  },
  (table) => [
    primaryKey({ columns: [table.experimentId, table.position] }),
    index('cells_pending').on(table.experimentId, table.position).where(sql`${table.standing} = 'pending'`),
  ],
);

export const schedules = pgTable('schedules', {
  name: text('name').primaryKey(),
  definition: json('definition').$type<ScheduleDefinition>().notNull(),
  providers: text('providers').array().notNull(),
  webhook: json('webhook').$type<ScheduleRecord['webhook']>(),
  paused: boolean('paused').notNull().default(false),
  updatedAt: text('updated_at').notNull(),
});

/** One row for each firing of a schedule. `state` and `open` repeat what the document says, for queries. */
export const nights = pgTable(
  'nights',
  {
    id: text('id').primaryKey(),
    schedule: text('schedule')
      .notNull()
      .references(() => schedules.name, { onDelete: 'cascade' }),
    number: integer('number').notNull(),
    state: text('state').$type<Night['state']>().notNull(),
    open: boolean('open').notNull(),
    night: json('night').$type<Night>().notNull(),
  },
  (table) => [uniqueIndex('nights_by_number').on(table.schedule, table.number)],
);

export const providers = pgTable('providers', {
  key: text('key').primaryKey(),
  definition: json('definition').$type<Provider>().notNull(),
  sealedKey: text('sealed_key'),
});

/** The user's corrections to the catalogue. */
export const models = pgTable(
  'models',
  {
    provider: text('provider')
      .notNull()
      .references(() => providers.key, { onDelete: 'cascade' }),
    model: text('model').notNull(),
    changes: json('changes').$type<ModelChange>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.provider, table.model] })],
);

export const readTokens = pgTable('read_tokens', {
  name: text('name').primaryKey(),
  hash: text('hash').notNull().unique(),
  createdAt: text('created_at').notNull(),
});

export const workers = pgTable('workers', {
  name: text('name').primaryKey(),
  host: text('host').notNull(),
  places: integer('places').notNull(),
  sandbox: text('sandbox').$type<BackendName>(),
  closed: text('closed'),
  leaseEnds: timestamp('lease_ends', { withTimezone: true }).notNull(),
  /** From when it may take over from a worker whose lease has run out. */
  vouchesFrom: timestamp('vouches_from', { withTimezone: true }).notNull(),
  hasLeft: boolean('has_left').notNull().default(false),
});

/** One row for each request in flight to a provider that limits them. */
export const providerSlots = pgTable('provider_slots', {
  id: text('id').primaryKey(),
  provider: text('provider').notNull(),
  /** Or an API that has no worker, and so no lease. */
  worker: text('worker').notNull(),
  takenAt: timestamp('taken_at', { withTimezone: true }).notNull().defaultNow(),
});
