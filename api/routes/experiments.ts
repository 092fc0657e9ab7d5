import { Readable } from 'node:stream';
import { z } from 'zod';
import { standingSchema } from '../../core/analysis/observation.ts';
import { digestsIn } from '../../core/experiments/design.ts';
import { type Experiment, experimentSchema, showCells, shownCellSchema } from '../../core/experiments/experiment.ts';
import { previewOf, previewSchema } from '../../core/experiments/preview.ts';
import { readingSchema } from '../../core/experiments/reading.ts';
import { experimentReportSchema } from '../../core/experiments/report.ts';
import { experimentSpecSchema } from '../../core/experiments/spec.ts';
import { experimentStateSchema } from '../../core/experiments/status.ts';
import { renderReport } from '../../core/render/render-report.ts';
import { listCells } from '../../db/cells.ts';
import { getExperiment, listExperiments } from '../../db/experiments.ts';
import { exportGroups, groupsQuerySchema } from '../experiments/export-groups.ts';
import { planExperiment } from '../experiments/plan.ts';
import { readExperiment, reportExperiment } from '../experiments/read.ts';
import { submitExperiment } from '../experiments/submit.ts';
import { numbersFromText, pageOf, pageQuery, pageSchema } from '../shapes.ts';
import { idempotencyHeaders as headers, experimentParams as params, type Routes } from './routes.ts';

const tags = ['experiments'];

const mediaTypes = {
  markdown: 'text/markdown; charset=utf-8',
  html: 'text/html; charset=utf-8',
  csv: 'text/csv; charset=utf-8',
  jsonl: 'application/jsonl; charset=utf-8',
};

export const experimentRoutes: Routes = async (app, { services }) => {
  const { db } = services;

  app.post(
    '/experiments',
    {
      schema: {
        tags,
        summary: 'Submit an experiment',
        headers,
        querystring: z.strictObject({
          dryRun: z.stringbool().default(false).describe('Answer 200 with what it could detect, and store nothing'),
          unsent: z
            .string()
            .optional()
            .describe("For a dry run: the digests of agents' folders that have not been uploaded, with commas between"),
          pilot: z.coerce.number().int().positive().optional().describe('Pause after this many runs, for a forecast'),
        }),
        body: experimentSpecSchema,
        response: { 200: previewSchema, 202: experimentSchema },
      },
    },
    async ({ body: spec, headers, query: { dryRun, unsent, pilot } }, reply) => {
      if (dryRun) {
        const { design, blueprints } = await planExperiment(services, spec, unsent?.split(','));
        return previewOf(spec.name, design, blueprints);
      }
      const id = await submitExperiment(services, { spec, pilot }, headers['idempotency-key'] ?? null);
      return reply
        .code(202)
        .header('location', `/v1/experiments/${id}`)
        .send(await readExperiment(db, id));
    },
  );

  app.get(
    '/experiments',
    {
      schema: {
        tags,
        summary: 'List experiments, newest first',
        querystring: z.strictObject({
          state: experimentStateSchema.optional(),
          name: z.string().optional(),
          schedule: z.string().optional(),
          ...pageQuery,
        }),
        response: { 200: pageSchema(experimentSchema) },
      },
    },
    async ({ query }) => {
      const page = pageOf(await listExperiments(db, { ...query, limit: query.limit + 1 }), query.limit, ({ id }) => id);
      const items: Experiment[] = [];
      for (const { id } of page.items) items.push(await readExperiment(db, id));
      return { ...page, items };
    },
  );

  app.get(
    '/experiments/:id',
    {
      schema: {
        tags,
        summary: 'Get an experiment, with its ledger and forecast',
        params,
        response: { 200: experimentSchema },
      },
    },
    ({ params }) => readExperiment(db, params.id),
  );

  app.get(
    '/experiments/:id/cells',
    {
      schema: {
        tags,
        summary: 'List every planned run in order, with its attempts',
        params,
        querystring: z.strictObject({
          standing: standingSchema.optional(),
          task: z
            .union([z.string(), z.array(z.string())])
            .optional()
            .describe('Only the runs of this task, by name or digest; may be repeated'),
          ...pageQuery,
          after: z.coerce.number().pipe(z.int32()).optional().describe('The `next` of the page before'),
        }),
        response: { 200: pageSchema(shownCellSchema) },
      },
    },
    async ({ params, query }) => {
      const experiment = await getExperiment(db, params.id);
      const tasks = query.task === undefined ? undefined : digestsIn(experiment.design, [query.task].flat());
      const cells = await listCells(db, experiment, { ...query, tasks, limit: query.limit + 1 });
      return pageOf(showCells(experiment, cells), query.limit, ({ position }) => String(position));
    },
  );

  app.get(
    '/experiments/:id/groups',
    {
      schema: {
        tags,
        summary: "Export each scored run's candidates with their rewards and advantages, as JSON Lines",
        params,
        querystring: numbersFromText(groupsQuerySchema),
      },
    },
    async ({ params, query }, reply) => {
      const lines = await exportGroups(db, params.id, query);
      return reply.type(mediaTypes.jsonl).send(Readable.from(lines));
    },
  );

  app.get(
    '/experiments/:id/report',
    {
      schema: {
        tags,
        summary: 'Read the verdict, and with `failOn` the gate',
        params,
        querystring: numbersFromText(
          readingSchema.extend({ format: z.enum(['json', 'markdown', 'html', 'csv', 'jsonl']).default('json') }),
        ),
        response: { 200: z.union([experimentReportSchema, z.string()]) },
      },
    },
    async ({ params, query: { format, ...reading } }, reply) => {
      const report = await reportExperiment(db, params.id, reading);
      if (format === 'json') return report;
      const text = format === 'html' ? await services.renderHtmlReport(report) : renderReport(report, format);
      return reply.type(mediaTypes[format]).send(text);
    },
  );
};
