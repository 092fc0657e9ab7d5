import { expect, test } from 'vitest';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { InputError } from '../../../core/errors.ts';
import type { Task } from '../../../core/tasks/task.ts';
import { archiveOf, type Member, smallestTask } from './archives.ts';

const a = { id: 'a', goal: 'Build the café.', deps: [], criterion: 'It opens.' };
const b = { ...a, id: 'b', deps: ['a'] };
const json = (...subtasks: object[]): string => JSON.stringify({ subtasks }, null, 2);

async function read(plan?: Member): Promise<Task> {
  const members = plan === undefined ? smallestTask : { ...smallestTask, 'plan.json': plan };
  return (await readTaskArchive(await archiveOf(members))).task;
}

test.each([
  ['as it is', json(a, b)],
  ['with a BOM and CRLF', `\ufeff${json(a, b).replaceAll('\n', '\r\n')}\r\n`],
  ['without empty deps', json({ ...a, deps: undefined }, b)],
])('plan.json is read %s', async (_, text) => {
  expect((await read(text)).plan).toEqual([a, b]);
});

test('a task need have no plan, and its plan is part of its digest', async () => {
  const tasks = await Promise.all([read(), read(json(a)), read(json(a, b))]);
  expect(tasks[0].plan).toBeNull();
  expect(new Set(tasks.map(({ digest }) => digest)).size).toBe(3);
});

test.each<[string, Member, string]>([
  ['an unknown key', json(a, { ...b, deps: undefined, dep: ['a'] }), 'unknown key "dep"; did you mean "deps"?'],
  ['a misspelt list', '{"subtask": []}', 'did you mean "subtasks"?'],
  ['a cycle', json({ ...a, deps: ['b'] }, b), 'has a cycle: "a" needs "b" needs "a"'],
  ['an unknown need', json(b), 'has no subtask "a"'],
  ['no criterion', json({ ...a, criterion: undefined }), '"subtasks[0].criterion" is missing'],
  ['a bare list', JSON.stringify([a]), 'must be an object, not a list'],
  ['YAML', 'subtasks:\n  - id: a\n', 'this is not JSON'],
  ['nothing', '', 'this is not JSON'],
  ['UTF-16', Buffer.from(json(a), 'utf16le'), 'save it as UTF-8'],
])('a plan.json with %s is refused by name', async (_, plan, cause) => {
  const error = await read(plan).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(String(error)).toContain('demo/plan.json: ');
  expect(String(error)).toContain(cause);
});
