import { z } from 'zod';
import { runEventSchema, type StoredEvent } from '../events.ts';
import { measureSchema, runSchema } from '../run.ts';
import { runSpecSchema } from '../run-spec.ts';

/** An id becomes a folder's name, a workflow's id and part of a header. */
export const runIdSchema = z.string().regex(/^run-[a-z\d-]{1,80}$/);

/** For what is stored in a column of its own, where Postgres refuses a NUL. */
const column = z
  .string()
  .max(500)
  .refine((text) => !text.includes('\0'), 'must have no NUL');

const { task, setup, key, parent, experiment, provenance, createdAt } = runSchema.shape;
const { judge } = provenance.shape;
const provider = column.nullable();

export const definitionSchema = z.object({
  id: runIdSchema,
  task,
  spec: runSpecSchema.required({ judge: true, rescue: true, lessons: true, compaction: true }),
  setup,
  key,
  parent: parent.unwrap().extend({ id: runIdSchema }).nullable(),
  experiment: experiment.unwrap().extend({ id: column, arm: column }).nullable(),
  retryOf: runIdSchema.nullable(),
  measures: z.array(measureSchema).optional(),
  carried: z.unknown().optional(),
  validation: z.literal(true).optional(),
  provenance: provenance.omit({ servedModel: true }).extend({
    provider,
    judge: judge.unwrap().extend({ provider }).nullable(),
  }),
  prompts: z.object({ tools: z.array(z.object({ name: z.string(), description: z.string() })) }).catchall(z.string()),
  createdAt,
});

/** A line of the log is an event, and the key of the step that wrote it if it is that step's first. */
export const logLineSchema = runEventSchema.and(z.object({ stepKey: column.optional() }));

/** Every snapshot that a log refers to, the run's starting state first. */
export function snapshotsNamedBy(log: readonly StoredEvent[]): string[] {
  const named = log.flatMap(({ event }) => {
    if (event.type === 'regrading') return [event.snapshots.first, event.snapshots.last, ...event.others];
    if (event.type === 'following') return [event.snapshots.first, event.snapshots.last];
    if (event.type === 'inherited') return [event.first, event.snapshot];
    if (event.type === 'collected') return [event.snapshot, event.artifacts];
    if (event.type === 'session_assigned') return [event.from];
    if (event.type === 'results' || event.type === 'exited') return [event.snapshot, event.saved ?? null];
    return 'snapshot' in event ? [event.snapshot] : [];
  });
  return [...new Set(named.filter((id) => id !== null))];
}
