import { z } from 'zod';
import { forkRequestSchema } from '../../core/fork.ts';
import { runOf, runSchema } from '../../core/run.ts';
import { runSpecSchema } from '../../core/run-spec.ts';
import { initialStatus, runStateSchema } from '../../core/run-status.ts';
import { findExperiment } from '../../db/run-filters.ts';
import { listRuns } from '../../db/runs.ts';
import { resolveFork } from '../runs/fork.ts';
import { readRun } from '../runs/read.ts';
import { resolveRegrade } from '../runs/regrade.ts';
import { resolveRun } from '../runs/resolve.ts';
import { submitRun } from '../runs/submit.ts';
import { pageOf, pageQuery, pageSchema } from '../shapes.ts';
import { idempotencyHeaders as headers, type Routes, runParams } from './routes.ts';

const tags = ['runs'];

export const runRoutes: Routes = async (app, { services }) => {
  const { db } = services;

  app.post(
    '/runs',
    {
      schema: {
        tags,
        summary: 'Submit a run',
        headers,
        querystring: z.strictObject({
          dryRun: z
            .stringbool()
            .default(false)
            .describe('Answer 200 with the run that would be made, and store nothing'),
          validation: z.stringbool().default(false).describe('It tests the task, and so is left off the leaderboard'),
        }),
        body: runSpecSchema,
        response: { 200: runSchema, 202: runSchema },
      },
    },
    async ({ body, headers, query }, reply) => {
      if (query.dryRun) return runOf((await resolveRun(services, body)).definition, initialStatus);
      const submission = { request: body, idempotencyKey: headers['idempotency-key'] ?? null };
      const run = await submitRun(services, submission, async () => {
        const { definition } = await resolveRun(services, body);
        return { definition: query.validation ? { ...definition, validation: true } : definition };
      });
      return reply.code(202).header('location', `/v1/runs/${run.id}`).send(run);
    },
  );

  app.post(
    '/runs/:id/fork',
    {
      schema: {
        tags,
        summary: 'Start a new run from the conversation and the files as they were after a turn',
        headers,
        params: runParams,
        body: forkRequestSchema,
        response: { 202: runSchema },
      },
    },
    async ({ params: { id }, body, headers }, reply) => {
      const submission = { request: { fork: id, ...body }, idempotencyKey: headers['idempotency-key'] ?? null };
      const run = await submitRun(services, submission, () => resolveFork(services, id, body));
      return reply.code(202).header('location', `/v1/runs/${run.id}`).send(run);
    },
  );

  app.post(
    '/runs/:id/regrade',
    {
      schema: {
        tags,
        summary: "Grade an ended run's work again, as a new run that asks no model",
        headers,
        params: runParams,
        body: z.strictObject({ task: z.string().min(1).optional().describe('A corrected task, by name or digest') }),
        response: { 202: runSchema },
      },
    },
    async ({ params: { id }, body, headers }, reply) => {
      const submission = { request: { regrade: id, ...body }, idempotencyKey: headers['idempotency-key'] ?? null };
      const run = await submitRun(services, submission, () => resolveRegrade(services, id, body));
      return reply.code(202).header('location', `/v1/runs/${run.id}`).send(run);
    },
  );

  app.get(
    '/runs',
    {
      schema: {
        tags,
        summary: 'List runs, newest first',
        querystring: z.strictObject({
          state: runStateSchema.optional(),
          task: z.string().optional().describe('A name or a digest'),
          provider: z.string().optional(),
          experiment: z.string().optional().describe('An id, or a name for the newest'),
          ...pageQuery,
        }),
        response: { 200: pageSchema(runSchema) },
      },
    },
    async ({ query }) => {
      const experiment = query.experiment && (await findExperiment(db, query.experiment)).id;
      const stored = await listRuns(db, { ...query, experiment, limit: query.limit + 1 });
      const runs = stored.map(({ definition, status }) => runOf(definition, status));
      return pageOf(runs, query.limit, (run) => run.id);
    },
  );

  app.get(
    '/runs/:id',
    { schema: { tags, summary: 'Get a run', params: runParams, response: { 200: runSchema } } },
    ({ params }) => readRun(db, params.id),
  );
};
