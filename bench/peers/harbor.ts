import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { packageRoot } from '../../activities/package-root.ts';
import { writeTaskFolder } from '../../cli/task-folder.ts';
import { checkOf, commandsPerRun, instruction, runsAtOnce, textFile } from '../work.ts';
import { type PeerCommand, quickContainer } from './environment.ts';
import type { Harness } from './harness.ts';

interface TrialResult {
  exception_info: object | null;
  verifier_result: { rewards: { reward: number } } | null;
}

const verifier = `#!/bin/sh
if ${checkOf(commandsPerRun)}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt
`;

export function harbor(command: PeerCommand): Harness {
  return async ({ folder, runs, baseUrl, image }) => {
    await copyFile(join(packageRoot, 'bench/peers/harbor_agent.py'), join(folder, 'harbor_agent.py'));
    await writeFile(join(folder, 'compose.json'), JSON.stringify({ services: { main: quickContainer } }));
    await writeTaskFolder(join(folder, 'task'), {
      settings: { environment: { docker_image: image } },
      files: [
        { kind: 'folder', path: 'environment', mode: 0o755 },
        textFile('instruction.md', instruction),
        textFile('tests/test.sh', verifier),
      ],
    });
    const args = [
      ...['run', '--path', 'task', '--agent', 'harbor_agent:BashAgent', '--model', 'scripted'],
      ...['--n-attempts', `${runs}`, '--n-concurrent', `${runsAtOnce}`, '--extra-docker-compose', 'compose.json'],
      ...['--no-delete', '--quiet', '--yes'],
    ];
    const variables = {
      PYTHONPATH: folder,
      OPENAI_BASE_URL: baseUrl,
      OPENAI_API_KEY: 'dummy',
      HARBOR_TELEMETRY: 'off',
      // LiteLLM, which Harbor imports, would fetch its price list.
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    };
    return {
      run: () => command(folder, args, variables),
      async verdicts() {
        const paths = await glob('jobs/*/*/result.json', { cwd: folder, absolute: true });
        const trials: TrialResult[] = await Promise.all(
          paths.map(async (path) => JSON.parse(await readFile(path, 'utf8'))),
        );
        const fault = trials.find((trial) => trial.exception_info)?.exception_info;
        if (fault) throw new Error(`a trial failed: ${JSON.stringify(fault)}`);
        return trials.flatMap(({ verifier_result: result }) => (result ? result.rewards.reward === 1 : []));
      },
    };
  };
}
