import { z } from 'zod';
import { measure } from '../analysis/metrics.ts';
import { ledgerOf, ledgerSchema, standingSchema } from '../analysis/observation.ts';
import { sum } from '../statistics/summaries.ts';
import type { Cell } from './cell.ts';
import { designSchema } from './design.ts';
import { forecastOf, forecastSchema, type Progress } from './forecast.ts';
import { seedOf } from './grid.ts';
import {
  type ExperimentRecord,
  experimentStateOf,
  experimentStateSchema,
  haltSchema,
  pauseSchema,
  wallSecondsOf,
} from './status.ts';
import { trainingSchema } from './training.ts';

export const experimentSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    schedule: z.string().nullable().describe('The schedule that started it'),
    state: experimentStateSchema,
    pause: pauseSchema.nullable(),
    stopReason: z
      .enum(['done', ...haltSchema.options])
      .nullable()
      .describe('`answer` is an early stop. It may be set while the last runs are still ending'),
    ledger: ledgerSchema,
    running: z.int().describe('The pending runs that are under way'),
    retries: z.int().describe('Attempts that infrastructure ended, and that were made again'),
    spent: z
      .object({ usd: z.number().nullable(), tokens: z.int(), wallSeconds: z.number() })
      .describe('Against the budget, over all attempts; dollars are null if a model has no price'),
    forecast: forecastSchema.nullable().describe('Until it has ended'),
    trainings: z
      .array(trainingSchema.omit({ last: true, leftOut: true }))
      .describe('The checkpoints that the trainer owes'),
    looks: z.int(),
    design: designSchema,
    createdAt: z.iso.datetime(),
    endedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: 'Experiment' });
export type Experiment = z.infer<typeof experimentSchema>;

export function experimentOf(
  { id, name, schedule, design, status, createdAt }: ExperimentRecord,
  progress: Progress & { spent: { usd: number; tokens: number } },
  now: Date,
): Experiment {
  const { pause, halt, looks, endedAt, trainings = [] } = status;
  const { tallies, spent } = progress;
  const usd = design.arms.every(({ priced }) => priced) ? spent.usd : null;
  return {
    id,
    name,
    schedule,
    state: experimentStateOf(status),
    pause,
    stopReason: halt ?? (endedAt ? 'done' : null),
    ledger: ledgerOf(tallies),
    running: sum(tallies.map(({ open }) => open)),
    retries: sum(tallies.map(({ retries }) => retries)),
    spent: { usd, tokens: spent.tokens, wallSeconds: wallSecondsOf(status, now) },
    forecast: endedAt ? null : forecastOf(design, progress, now),
    trainings: endedAt ? [] : trainings,
    looks,
    design,
    createdAt,
    endedAt,
  };
}

export const shownCellSchema = z
  .object({
    position: z.int().describe('The order in which runs start, from 0'),
    task: z.string(),
    arm: z.string(),
    repeat: z.int(),
    round: z.int(),
    seed: z.int(),
    standing: standingSchema,
    underWay: z.string().nullable().describe('Of a pending one: the attempt or follow-up that has begun'),
    score: z.number().nullable().describe('From 0 to 1, if it is scored'),
    reason: z.string().nullable().describe('Why it is not scored'),
    runs: z.array(z.string()).describe('Every attempt, oldest first; the last is the one that counts'),
    followUps: z.array(z.string()).describe("The attempts at its study's follow-up"),
  })
  .meta({ id: 'Cell' });
export type ShownCell = z.infer<typeof shownCellSchema>;

export function showCells({ design, status }: ExperimentRecord, cells: readonly Cell[]): ShownCell[] {
  const names = new Map(design.tasks.map(({ name, digest }) => [digest, name]));
  return cells.map((cell) => {
    const { position, task, arm, repeat, round, standing, result, runs, followUps } = cell;
    return {
      position,
      task: names.get(task) ?? task,
      arm,
      repeat,
      round,
      seed: seedOf(design.seed, cell),
      standing,
      underWay: cell.open,
      score: standing === 'scored' && result ? measure(result, 'score') : null,
      reason: reasonFor(cell, status.halt),
      runs,
      followUps,
    };
  });
}

export function reasonFor({ standing, result }: Cell, halt: ExperimentRecord['status']['halt']): string | null {
  if (standing !== 'cancelled') return standing === 'pending' ? null : (result?.reason ?? null);
  if (result?.standing === 'scored') return 'the cap left it without its partner in another arm';
  if (result) return result.reason;
  return halt === 'answer' ? 'there was an answer without it' : 'the experiment ended before it began';
}
