import { reportSchema } from '../../core/analysis/report.ts';
import { compare } from '../../core/comparison/compare.ts';
import { conditionsOf, describeDifference, differencesBetween } from '../../core/comparison/differences.ts';
import {
  comparePlans,
  matchIdentical,
  planComparisonSchema,
  planRequestSchema,
  plansOf,
} from '../../core/comparison/plan-comparison.ts';
import type { Matching } from '../../core/comparison/plan-matching.ts';
import { comparisonRequestSchema } from '../../core/comparison/request.ts';
import { warningsAboutExperiment } from '../../core/comparison/review-experiments.ts';
import { InputError } from '../../core/errors.ts';
import { runOf } from '../../core/run.ts';
import { findExperiment } from '../../db/run-filters.ts';
import { getRun } from '../../db/runs.ts';
import { chooseModel, requireKey } from '../choose-model.ts';
import { type Routes, untilClientLeaves } from './routes.ts';

const tags = ['comparisons'];

export const comparisonRoutes: Routes = async (app, { services }) => {
  const { db, runSets } = services;

  app.post(
    '/comparisons',
    {
      config: { readOnly: true },
      schema: {
        tags,
        summary: 'Compare two sets of runs',
        description: 'It stores nothing. Sets that differ in more than `vary` names are refused with 400.',
        body: comparisonRequestSchema,
        response: { 200: reportSchema },
      },
    },
    async ({ body }) => {
      const baseline = await runSets.attempts(body.baseline, body.tasks);
      const candidate = await runSets.attempts(body.candidate, body.tasks);
      const ids = new Set([...baseline, ...candidate].flatMap(({ experiment }) => experiment?.id ?? []));
      const warnings: string[] = [];
      for (const id of ids) warnings.push(...warningsAboutExperiment(id, (await findExperiment(db, id)).record));
      return compare({ baseline, candidate }, body, warnings);
    },
  );

  app.post(
    '/comparisons/plans',
    {
      schema: {
        tags,
        summary: 'Compare two planned runs subtask by subtask',
        description: 'Unless the plans are the same, a model matches their subtasks, in up to three paid calls.',
        body: planRequestSchema,
        response: { 200: planComparisonSchema },
      },
    },
    async ({ body }, reply) => {
      const signal = untilClientLeaves(reply);
      const [before, after] = [await getRun(db, body.baseline), await getRun(db, body.candidate)];
      const runs = {
        baseline: runOf(before.definition, before.status),
        candidate: runOf(after.definition, after.status),
      };
      const plans = plansOf(runs);
      const askModel = async (): Promise<Matching> => {
        if (!body.model) throw new InputError('the plans differ; name a model to match them with --model ("model")');
        const model = await chooseModel(services, body.model);
        await requireKey(services, model);
        return services.matchPlans(model, plans, signal);
      };
      const differences = differencesBetween(
        [conditionsOf(before.definition, before.status)],
        [conditionsOf(after.definition, after.status)],
      ).map((difference) => describeDifference(difference));
      return comparePlans(runs, matchIdentical(plans) ?? (await askModel()), differences);
    },
  );
};
