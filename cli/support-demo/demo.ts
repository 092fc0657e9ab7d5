import { join } from 'node:path';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import type { ExperimentReport } from '../../core/experiments/report.ts';
import { inductionFolder, proposingFolder } from '../../core/induction/task-folders.ts';
import { reportDocument } from '../../core/render/report-document.ts';
import { serveScriptedTrainer } from '../../infra/scripted-trainer.ts';
import type { Demo } from '../demo-script.ts';
import { readExperimentFile } from '../experiments/experiment-file.ts';
import { watchExperiment } from '../experiments/watch.ts';
import { Follower } from '../follow.ts';
import { formatDocument } from '../format-document.ts';
import { formatYield, proposalsOf, storeFolder, type Yield, yieldOf } from '../induction-tasks.ts';
import { note } from '../output.ts';
import { ScriptedLearner } from './scripted-learner.ts';
import { proposals } from './scripted-proposer.ts';

interface Example {
  proposals: Yield;
  report: ExperimentReport;
}

const experimentFile = join(packageRoot, 'fixtures/experiments/support.yaml');

/** A proposer makes the tasks, and a solver is trained on them with a verified and a random reward. */
export function supportDemo(): Demo<Example> {
  const learner = new ScriptedLearner();
  const unproposed = [...proposals];
  return {
    script: ({ raw, body }) => ({
      text:
        learner.answer(String(raw.model), String(body.messages.at(-1)?.content), Number(raw.seed)) ??
        unproposed.shift(),
    }),
    async run(client, provider) {
      note('The proposer, the solver and the trainer are all scripts.');
      const task = await storeFolder(client, proposingFolder());
      const { id } = await client.submit({
        task,
        agent: 'sample',
        model: `${provider}/proposer`,
        samples: proposals.length,
      });
      const proposed = await proposalsOf(client, id);
      learner.tasks = proposed.flatMap((proposal) => ('task' in proposal ? proposal.task : []));
      return { proposals: yieldOf(proposed), report: await runStudy(client, provider, learner) };
    },
    format: ({ proposals, report }) =>
      [
        formatYield(proposals),
        formatDocument(reportDocument(report)),
        'The proposer, the solver and the trainer were scripted, so this says nothing about any real model or training.',
      ].join('\n\n'),
    isWhole: ({ report: { ledger } }) => ledger.scored === ledger.planned,
  };
}

async function runStudy(client: Client, provider: string, learner: ScriptedLearner): Promise<ExperimentReport> {
  const trainer = await serveScriptedTrainer(({ body: { arm, round, model, groups } }) => {
    const next = `${arm}-${round + 1}`;
    learner.train(model.slice(provider.length + 1), next, groups);
    return { status: 200, body: { model: `${provider}/${next}` } };
  });
  try {
    const tasks = await Promise.all(learner.tasks.map((task) => storeFolder(client, inductionFolder(task))));
    const settings = [`defaults.model=${provider}/base`, `trainer.url=${trainer.url}`];
    const { id, name } = await client.experiments.submit(
      (await readExperimentFile(experimentFile, { tasks }, settings)).spec,
    );
    note(`${id}: ${name}`);
    await watchExperiment(new Follower(client), id);
    return await client.experiments.report(id);
  } finally {
    await trainer.close();
  }
}
