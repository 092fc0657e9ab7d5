import { join, relative } from 'node:path';
import { Argument, type Command } from 'commander';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import type { Report } from '../../core/analysis/report.ts';
import { ConflictError, InputError } from '../../core/errors.ts';
import { reportDocument } from '../../core/render/report-document.ts';
import type { Run } from '../../core/run.ts';
import { loadConfig } from '../../infra/config.ts';
import { serveScriptedModel } from '../../infra/scripted-model.ts';
import { connectOrStart, stopService } from '../connect.ts';
import { type Demo, demoScript, demoSpec } from '../demo-script.ts';
import { readExperimentFile } from '../experiments/experiment-file.ts';
import { watchExperiment } from '../experiments/watch.ts';
import { Follower } from '../follow.ts';
import { formatDocument } from '../format-document.ts';
import { exitCodes, note, print } from '../output.ts';
import { formatRun, formatRuns } from '../runs/format.ts';
import { watch } from '../runs/watch.ts';
import { supportDemo } from '../support-demo/demo.ts';
import { uploadFolder } from '../upload.ts';

const provider = 'scripted-demo';
const folder = join(packageRoot, 'fixtures/tasks/ledger');
const experimentFile = join(packageRoot, 'fixtures/experiments/prompt-ab.yaml');

interface Example {
  items: Run[];
  report: Report;
}

export function define(command: Command): void {
  command
    .addArgument(new Argument('[study]', "that study's example instead").choices(['support']))
    .action((study?: string) => (study ? demo(supportDemo()) : demo(ledgerDemo)));
}

const ledgerDemo: Demo<Example> = {
  script: demoScript,
  run: runExample,
  format: formatDemo,
  isWhole: ({ items, report: { ledger } }) =>
    items.every(({ state }) => state === 'finished') && ledger.scored === ledger.planned,
};

async function demo<Result>({ script, run, format, isWhole }: Demo<Result>): Promise<void> {
  const config = loadConfig();
  if (config.url)
    throw new InputError("the demo's model is on this machine, so it needs a local service; unset PROCTOR_URL");
  note('The model in this demo is scripted. The workflow, the sandbox and the grading are real.');
  const { client, started } = await connectOrStart(config);
  const model = await serveScriptedModel(script);
  const interrupted = new Promise<null>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve(null));
  });

  const start = async (): Promise<Result> => {
    await retireProvider(client);
    await client.addProvider({ key: provider, baseUrl: model.baseUrl, scripted: true });
    return run(client, provider);
  };
  let example: Result | null;
  try {
    example = await Promise.race([start(), interrupted]);
  } finally {
    await retireProvider(client);
    await model.close();
    if (started) await stopService(client, config);
  }
  if (!example) process.exit(130);
  print(example, format);
  if (!isWhole(example)) process.exitCode = exitCodes.infrastructure;
}

/** The scripted model's fix, beside two runs that show what the oracle makes of a cheat and of no work. */
async function runExample(client: Client): Promise<Example> {
  await client.model(`${provider}/scripted`, { prices: { input: 0, output: 0 } });
  const { digest: task } = await uploadFolder(client, folder);
  const runs: Run[] = [];
  for (const spec of [
    { model: `${provider}/scripted`, ...demoSpec },
    { agent: 'cheat:exit-early' },
    { agent: 'nothing' },
  ]) {
    runs.push(...(await watch(client, [await client.submit({ task, ...spec })])));
  }
  return { items: runs, report: await runExperiment(client, task) };
}

async function runExperiment(client: Client, task: string): Promise<Report> {
  const { spec } = await readExperimentFile(experimentFile, { tasks: [task] }, [`defaults.model=${provider}/scripted`]);
  const { id, name } = await client.experiments.submit(spec);
  note(`${id}: ${name}`);
  await watchExperiment(new Follower(client), id);
  return client.experiments.report(id);
}

/** A run of the demo's model cannot go on without it, so one that was interrupted, now or earlier, is cancelled. */
async function retireProvider(client: Client): Promise<void> {
  if (!(await client.providers()).items.some(({ key }) => key === provider)) return;
  for (const { id, design } of (await client.experiments.list({ state: 'running' })).items)
    if (design.arms.some(({ spec }) => spec.model?.startsWith(`${provider}/`)))
      await client.experiments.control(id, 'cancel');
  const unfinished = (await client.runs({ provider })).items.filter(({ endedAt }) => !endedAt);
  for (const { id } of unfinished) await client.control(id, 'cancel').catch(unlessEnded);
  await watch(client, unfinished);
  await client.removeProvider(provider);
}

function unlessEnded(error: unknown): void {
  if (!(error instanceof ConflictError)) throw error;
}

function formatDemo({ items: runs, report }: Example): string {
  const proctor = process.env.npm_lifecycle_event === 'demo' ? 'npm run -s proctor --' : 'proctor';
  const nearby = relative(process.cwd(), folder);
  const path = nearby.startsWith('..') ? folder : nearby;
  const task = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return [
    ...runs.slice(0, 1).map(formatRun),
    formatRuns(runs),
    formatDocument(reportDocument(report)),
    'The model was scripted, so this says nothing about any real one. To run a real model:',
    `  OPENAI_API_KEY=... ${proctor} run ${task} --model openai`,
  ].join('\n\n');
}
