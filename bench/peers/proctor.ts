import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from '../../cli/connect.ts';
import { writeTaskFolder } from '../../cli/task-folder.ts';
import type { Run } from '../../core/run.ts';
import { experimentOf } from '../experiment.ts';
import { runProctor } from '../programs.ts';
import { addModel } from '../service.ts';
import { checkOf, commandsPerRun, runsAtOnce, taskOf } from '../work.ts';
import type { Harness } from './harness.ts';

/** Call it within `withHome`. The service's start and stop are timed, as a peer's are. */
export const proctor: Harness = async ({ folder, runs, baseUrl }) => {
  const [task, file] = [join(folder, 'task'), join(folder, 'experiment.json')];
  const model = await addModel(await connect(), baseUrl);
  await writeTaskFolder(task, taskOf(checkOf(commandsPerRun)));
  await writeFile(file, JSON.stringify(experimentOf({ task, model, runs, atOnce: runsAtOnce })));
  await runProctor('stop');

  let experiment = '';
  return {
    async run() {
      experiment = JSON.parse(await runProctor('experiment', file, '--json')).id;
      await runProctor('stop');
    },
    async verdicts() {
      const client = await connect();
      const found: Run[] = [];
      for (let after: string | null | undefined; after !== null; ) {
        const page = await client.runs({ experiment, after });
        found.push(...page.items);
        after = page.next;
      }
      await runProctor('stop');
      return found.flatMap(({ provenance, score }) => (provenance.verifier === 'fresh' ? (score?.passed ?? []) : []));
    },
  };
};
