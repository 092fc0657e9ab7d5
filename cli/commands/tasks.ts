import type { Command } from 'commander';
import { allPages } from '../../core/all-pages.ts';
import type { Task } from '../../core/tasks/task.ts';
import { connect } from '../connect.ts';
import { print, table } from '../output.ts';
import { findTask, uploadFolder } from '../upload.ts';
import { addFromCommit } from './tasks-from-commit.ts';
import { addImport } from './tasks-import.ts';
import { addInduction } from './tasks-induction.ts';
import { addNew } from './tasks-new.ts';

export function define(tasks: Command): void {
  tasks
    .command('list', { isDefault: true })
    .description('list the newest task of each name')
    .action(async () => {
      const client = await connect();
      const items = await allPages(({ after }) => client.tasks({ after }));
      print({ items }, () => formatTasks(items));
    });

  tasks
    .command('add')
    .description('check and store task folders')
    .argument('<folder...>')
    .action(async (folders: string[]) => {
      const client = await connect();
      const items: Task[] = [];
      for (const folder of folders) items.push(await uploadFolder(client, folder));
      print({ items }, () => formatTasks(items));
    });

  tasks
    .command('show')
    .description("show a task's checks and default budget")
    .argument('<task>', 'a folder, or the name or digest of a stored task')
    .action(async (task: string) => print(await findTask(await connect(), task), formatTask));

  for (const add of [addNew, addFromCommit, addImport, addInduction]) add(tasks);
}

function formatTasks(tasks: Task[]): string {
  if (tasks.length === 0) return 'No tasks. Store one with: proctor tasks add FOLDER';
  return table([
    ['TASK', 'CHECKS', 'DIGEST'],
    ...tasks.map(({ name, checks, digest }) => [name, checks.length, digest]),
  ]);
}

function formatTask({ name, digest, budget, checks, plan, hasSolution, cheats }: Task): string {
  const agents = [
    'reference',
    'nothing',
    ...(hasSolution ? ['solution'] : []),
    ...cheats.map((cheat) => `cheat:${cheat}`),
  ];
  const limits = Object.entries(budget).map(([unit, limit]) => `${limit} ${unit}`);
  const facts = [
    ['task', name],
    ['digest', digest],
    ['budget', limits.join(', ') || 'none'],
    ['agents', agents.join(', ')],
    ...(plan ? [['plan', plan.map(({ id }) => id).join(', ')]] : []),
  ];
  const rows = checks.map(({ id, kind, weight, needs }) => [id, kind, weight, needs.join(', ')]);
  return `${table(facts)}\n\n${table([['CHECK', 'KIND', 'WEIGHT', 'NEEDS'], ...rows])}`;
}
