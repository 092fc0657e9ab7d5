import { z } from 'zod';
import { NotFoundError } from '../../core/errors.ts';
import { nightSchema } from '../../core/schedules/night.ts';
import {
  type Schedule,
  scheduleNameSchema,
  scheduleRequestSchema,
  scheduleSchema,
} from '../../core/schedules/schedule.ts';
import { deleteSchedule, getSchedule, listNights, listSchedules, pauseSchedule } from '../../db/schedules.ts';
import { putSchedule } from '../schedules/put.ts';
import { readSchedule } from '../schedules/read.ts';
import { triggerSchedule } from '../schedules/trigger.ts';
import { pageOf, pageQuery, pageSchema } from '../shapes.ts';
import type { Routes } from './routes.ts';

const tags = ['schedules'];
const params = z.object({ name: scheduleNameSchema });
const one = { tags, params, response: { 200: scheduleSchema } };
const nightNumber = z.coerce.number().int().min(1).max(1e9);

export const scheduleRoutes: Routes = async (app, { services }) => {
  const { db, timers } = services;
  const read = async (name: string): Promise<Schedule> => readSchedule(services, await getSchedule(db, name));

  app.put(
    '/schedules/:name',
    { schema: { ...one, summary: 'Create or replace a schedule', body: scheduleRequestSchema } },
    ({ params: { name }, body }) => putSchedule(services, name, body).then(() => read(name)),
  );

  app.get(
    '/schedules',
    { schema: { tags, summary: 'List schedules', response: { 200: pageSchema(scheduleSchema) } } },
    async () => {
      const items: Schedule[] = [];
      for (const schedule of await listSchedules(db)) items.push(await readSchedule(services, schedule));
      return { items, next: null };
    },
  );

  app.get(
    '/schedules/:name',
    { schema: { ...one, summary: 'Get a schedule, with its next firings and last night' } },
    ({ params }) => read(params.name),
  );

  app.delete(
    '/schedules/:name',
    { schema: { ...one, summary: 'Delete a schedule and its nights; their experiments stay, and go on' } },
    async ({ params: { name } }) => {
      const deleted = await read(name);
      await deleteSchedule(db, name);
      await timers.remove(name);
      return { ...deleted, nextFirings: [] };
    },
  );

  for (const [command, summary] of [
    ['pause', 'Fire no more; a night that has begun goes on'],
    ['resume', 'Fire again, without making up for the pause'],
  ] as const) {
    app.post(`/schedules/:name/${command}`, { schema: { ...one, summary } }, ({ params: { name } }) =>
      pauseSchedule(db, name, command === 'pause').then(() => read(name)),
    );
  }

  app.post(
    '/schedules/:name/trigger',
    { schema: { tags, params, summary: 'Begin a night now, unless one is open', response: { 202: nightSchema } } },
    async ({ params: { name } }, reply) => {
      const night = await triggerSchedule(services, await getSchedule(db, name));
      return reply.code(202).header('location', `/v1/schedules/${name}/nights/${night.number}`).send(night);
    },
  );

  app.get(
    '/schedules/:name/nights',
    {
      schema: {
        tags,
        params,
        summary: 'List its nights, newest first',
        querystring: z.strictObject({
          ...pageQuery,
          after: nightNumber.optional().describe('The `next` of the page before'),
        }),
        response: { 200: pageSchema(nightSchema) },
      },
    },
    async ({ params, query: { after, limit } }) => {
      const { name } = await getSchedule(db, params.name);
      return pageOf(await listNights(db, name, { after, limit: limit + 1 }), limit, ({ number }) => String(number));
    },
  );

  app.get(
    '/schedules/:name/nights/:number',
    {
      schema: {
        tags,
        summary: 'Get a night',
        params: params.extend({ number: nightNumber }),
        response: { 200: nightSchema },
      },
    },
    async ({ params: { name, number } }) => {
      await getSchedule(db, name);
      const [night] = await listNights(db, name, { after: number + 1, limit: 1 });
      if (night?.number === number) return night;
      throw new NotFoundError(`schedule "${name}" has no night ${number}; see: proctor schedules show ${name}`);
    },
  );
};
