import { copyFile, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '../../activities/package-root.ts';
import { checkOf, commandsPerRun, instruction, runsAtOnce } from '../work.ts';
import { type PeerCommand, quickContainer } from './environment.ts';
import type { Harness } from './harness.ts';

interface Log {
  error?: { message: string };
  samples?: { scores: { check?: { value: string } }; events: { event: string }[] }[];
}

export function inspect(command: PeerCommand, { checkpoints }: { checkpoints: boolean }): Harness {
  return async ({ folder, runs, baseUrl, image }) => {
    const service = { ...quickContainer, image, 'x-local': true, command: 'tail -f /dev/null' };
    const work = { instruction, check: checkOf(commandsPerRun), runs, checkpoints };
    await copyFile(join(packageRoot, 'bench/peers/inspect_task.py'), join(folder, 'inspect_task.py'));
    await writeFile(join(folder, 'compose.yaml'), JSON.stringify({ services: { default: service } }));
    await writeFile(join(folder, 'work.json'), JSON.stringify(work));
    const args = [
      ...['eval', 'inspect_task.py', '--model', 'openai-api/scripted/scripted'],
      ...['samples', 'sandboxes', 'subprocesses', 'connections'].flatMap((what) => [`--max-${what}`, `${runsAtOnce}`]),
      ...['--display', 'none', '--no-log-realtime', '--no-score-display', '--ctl-server', 'false'],
    ];
    const variables = {
      SCRIPTED_BASE_URL: baseUrl,
      SCRIPTED_API_KEY: 'dummy',
      INSPECT_DOCKER_CLI_CONCURRENCY: `${runsAtOnce}`,
    };
    return {
      run: () => command(folder, args, variables),
      async verdicts() {
        const file = (await readdir(join(folder, 'logs'))).find((name) => name.endsWith('.eval'));
        const { error, samples = [] }: Log = JSON.parse(await command(folder, ['log', 'dump', `logs/${file}`]));
        if (error) throw new Error(`the evaluation failed: ${error.message}`);
        for (const { events } of checkpoints ? samples : []) {
          const count = (kind: string): number => events.filter(({ event }) => event === kind).length;
          if (count('checkpoint') < count('tool'))
            throw new Error(`a sample has ${count('checkpoint')} checkpoints for ${count('tool')} commands`);
        }
        return samples.flatMap(({ scores }) => (scores.check ? scores.check.value === 'C' : []));
      },
    };
  };
}
