import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { taskSchema } from '../../core/tasks/task.ts';
import { getTask, listTasks, saveTask } from '../../db/tasks.ts';
import { pageOf, pageQuery, pageSchema } from '../shapes.ts';
import { archiveBody, archiveLimit, readBodiesAsBytes } from './archives.ts';
import type { Routes } from './routes.ts';

const tags = ['tasks'];

export const taskRoutes: Routes = async (app, { services }) => {
  const { db } = services;
  readBodiesAsBytes(app);

  app.post(
    '/tasks',
    {
      bodyLimit: archiveLimit(limits.taskBytes),
      schema: {
        tags,
        summary: 'Store a task',
        description: 'The body is a tar.gz of its folder. The same content always gives the same digest.',
        ...archiveBody,
        querystring: z.strictObject({
          name: z.string().optional().describe("The folder's name, for an archive with no top-level folder"),
          source: z.string().max(1024).optional().describe('How error messages name the folder'),
          path: z
            .string()
            .startsWith('/')
            .max(1024)
            .optional()
            .describe("Its place on the service's machine, to hide from sandboxes"),
        }),
        response: { 201: taskSchema },
      },
    },
    async ({ body, query: { path, ...names } }, reply) => {
      if (!Buffer.isBuffer(body)) throw new InputError("the request has no body; send a tar.gz of the task's folder");
      const { task, files } = await services.readTask(body, names);
      await saveTask(db, task, files, path);
      return reply.code(201).send(task);
    },
  );

  app.get(
    '/tasks',
    {
      schema: {
        tags,
        summary: 'List the newest task of each name',
        querystring: z.strictObject(pageQuery),
        response: { 200: pageSchema(taskSchema) },
      },
    },
    async ({ query: { after, limit } }) =>
      pageOf(await listTasks(db, { after, limit: limit + 1 }), limit, (task) => task.name),
  );

  app.get(
    '/tasks/:task',
    {
      schema: {
        tags,
        summary: 'Get a task by its name or digest',
        params: z.object({ task: z.string() }),
        response: { 200: taskSchema },
      },
    },
    ({ params }) => getTask(db, params.task),
  );
};
