import { join } from 'node:path';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import type { Config } from '../../infra/config.ts';
import type { Script } from '../../infra/scripted-model.ts';
import type { Part } from '../part.ts';
import { runProctor } from '../programs.ts';
import { median, timeEach } from '../samples.ts';
import { stopAnyService, withModel, withService } from '../service.ts';
import { finish } from '../work.ts';

const helps = 20;

/** The milliseconds from `proctor run`, with no service running, to the model's first request. */
function timeStarts(client: Client, config: Config, count: number): Promise<number[]> {
  const arrivals: number[] = [];
  const script: Script = (request) => {
    arrivals.push(performance.now());
    return finish(request);
  };
  return withModel(client, script, async (model) => {
    const times: number[] = [];
    while (times.length <= count) {
      await stopAnyService(config);
      const start = performance.now();
      await runProctor('run', join(packageRoot, 'fixtures/tasks/ledger'), '--model', model);
      const [first] = arrivals.splice(0);
      if (first === undefined) throw new Error('the run never called the model');
      times.push(first - start);
    }
    // The first may have had to build the image.
    return times.slice(1);
  });
}

export const start: Part = {
  name: 'start',
  about: 'how soon a command answers, and a run begins',
  async measure({ runs = 5 }) {
    const help = await timeEach(helps, () => runProctor('--help'));
    const starts = await withService((client, config) => timeStarts(client, config, runs));
    return [
      { name: 'proctor --help, median', value: median(help) / 1000, unit: 's', atMost: 0.3 },
      { name: 'a warm start to the first turn, median', value: median(starts) / 1000, unit: 's', atMost: 5 },
    ];
  },
};
