import { join } from 'node:path';
import type { Command } from 'commander';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import { type AgentSpec, agentSchema } from '../../core/agents/spec.ts';
import { messageOf } from '../../core/errors.ts';
import { parseInput } from '../../core/parse.ts';
import { type Finding, fatal, ok, type Preflight, type PreflightCheck, preflightOf } from '../../core/preflight.ts';
import { formatScore } from '../../core/render/run-figures.ts';
import type { Task } from '../../core/tasks/task.ts';
import { bars } from '../../core/validation/trial.ts';
import { type Config, loadConfig } from '../../infra/config.ts';
import { connect, findService } from '../connect.ts';
import { lendKeys } from '../lend-keys.ts';
import { exitCodes, note, print, table } from '../output.ts';
import { watch } from '../runs/watch.ts';
import { parseAgent } from '../spec-options.ts';
import { findTask, uploadFolder } from '../upload.ts';

interface Subjects {
  model?: string;
  agent?: AgentSpec;
  task?: string;
}

const reminderSeconds = 20;

export function define(command: Command): void {
  command
    .option('--model <model>', 'also try this model, with a few real calls')
    .option('--agent <agent>', 'also install this agent, and check that it suits the sandbox and the model')
    .option('--task <task>', 'also check the memory that this task needs, and build and grade its solution')
    .action(async ({ model, task, agent: given }: Partial<Record<keyof Subjects, string>>) => {
      const agent = given === undefined ? undefined : parseInput(agentSchema, parseAgent(given), '--agent');
      const report = preflightOf(await examine(loadConfig(), { model, agent, task }));
      print(report, formatReport);
      if (report.verdict === 'blocked') process.exitCode = exitCodes.infrastructure;
    });
}

async function examine(config: Config, { task: named, ...subjects }: Subjects): Promise<PreflightCheck[]> {
  let local: PreflightCheck[] = [];
  if (!(await findService(config))) {
    const { localPreflight } = await import('../../infra/preflight/local.ts');
    local = await localPreflight(config, note);
    if (preflightOf(local).verdict === 'blocked') return local;
  }

  let client: Client;
  try {
    client = await connect(config);
    await lendKeys(client);
  } catch (error) {
    return [...local, { name: 'service', ...fatal(messageOf(error)) }];
  }
  const task = named === undefined ? undefined : await findTask(client, named);
  const asked = { ...subjects, task: task?.digest };
  const { checks } = await (asked.model ? tryModel(client, asked) : client.preflight(asked));
  const canRun = checks.every(({ name, status }) => status !== 'fatal' || ['agent', 'model', 'context'].includes(name));
  return canRun ? [...checks, { name: 'run', ...(await gradeKnownSolution(client, task)) }] : checks;
}

function tryModel(client: Client, subjects: Subjects): Promise<Preflight> {
  const { model } = subjects;
  note(`Trying ${model} with one tool call, and then with a long prompt to test its window. This can take minutes.`);
  let seconds = 0;
  const reminders = setInterval(() => {
    seconds += reminderSeconds;
    note(`Still waiting for ${model} after ${seconds} s. A local model reads a long prompt slowly.`);
  }, reminderSeconds * 1000);
  return client.preflight(subjects).finally(() => clearInterval(reminders));
}

async function gradeKnownSolution(client: Client, given: Task | undefined): Promise<Finding> {
  const task = given ?? (await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger')));
  if (!task.hasSolution)
    return { status: 'degraded', detail: `"${task.name}" has no solution to try`, remedy: 'add solution/solve.sh' };
  const submitted = await client.submit({ task: task.digest, agent: 'solution' }, { validation: true });
  const [run = submitted] = await watch(client, [submitted]);
  const detail = `the known-good solution of "${task.name}" scored ${formatScore(run.score)}`;
  if ((run.score?.percent ?? 0) >= bars.solution) return ok(detail);
  const cause = run.error?.message ?? run.checks.find(({ status }) => status !== 'PASS')?.detail;
  const needs = given ? '' : 'make sure that the sandbox has bash and Node.js 20 or later; ';
  const remedy = `${needs}see why with: proctor events ${run.id} --json`;
  return { status: 'fatal', detail: `${detail}: ${cause}`, remedy };
}

function formatReport({ checks, verdict }: Preflight): string {
  const rows = checks.flatMap(({ name, status, detail, remedy }) => [
    [name, status, detail],
    ...(remedy ? [['', '', `→ ${remedy}`]] : []),
  ]);
  return `${table(rows)}\n\n${verdict}`;
}
