import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '../../activities/package-root.ts';
import type { Client } from '../../api/client.ts';
import { uploadFolder } from '../../cli/upload.ts';
import type { Script } from '../../infra/scripted-model.ts';
import type { Part } from '../part.ts';
import { runProgram } from '../programs.ts';
import { median } from '../samples.ts';
import { withModel, withService } from '../service.ts';

interface FirstBytes {
  direct: number[];
  relayed: number[];
}

const [warmUps, calls] = [100, 100];

/** An agent with a prompt of 40 KB and a growing conversation. Each turn changes a file, so each has a snapshot. */
const source = `
const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const messages = [{ role: 'user', content: 'word '.repeat(8000) }];
const times = [];
for (let turn = 1; turn <= ${warmUps + calls}; turn += 1) {
  const body = JSON.stringify({ stream: true, messages });
  const start = performance.now();
  const headers = { authorization: 'Bearer ' + OPENAI_API_KEY };
  const stream = (await fetch(OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body })).body.getReader();
  await stream.read();
  times.push(performance.now() - start);
  while (!(await stream.read()).done);
  messages.push({ role: 'assistant', content: 'Done.' }, { role: 'user', content: 'Again, for time ' + turn });
  if (OPENAI_API_KEY) (await import('node:fs')).appendFileSync('changed.txt', 'line\\n');
  await new Promise((resolve) => setTimeout(resolve, 50));
}
console.log(JSON.stringify(times.slice(${warmUps})));`;

/** The milliseconds to a stream's first byte, for one program: in a run's sandbox, and on the host with no gateway. */
function timeFirstBytes(client: Client): Promise<FirstBytes> {
  // As with a real model, the rest of a reply comes later than its first byte.
  const script: Script = () => ({ text: 'Done.', midway: () => sleep(20) });
  return withModel(client, script, async (model, { baseUrl }) => {
    const { digest } = await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger'));
    const { id } = await client.submit({
      task: digest,
      agent: { command: 'node --input-type=module -e "$SOURCE"', env: { SOURCE: source } },
      model,
      budget: { turns: warmUps + calls, seconds: 3600 },
    });
    let output = '';
    for await (const event of client.stream(id)) if (event.type === 'exited') output = event.output;
    if (!output.startsWith('[')) throw new Error(`the agent gave no times. ${output}`);

    const env = { OPENAI_BASE_URL: baseUrl };
    const stdout = await runProgram(process.execPath, ['--input-type=module', '-e', source], { env });
    return { direct: JSON.parse(stdout), relayed: JSON.parse(output) };
  });
}

export const gateway: Part = {
  name: 'gateway',
  about: "what the gateway adds to an external agent's first byte",
  async measure({ runs = 3 }) {
    const rounds: FirstBytes[] = [];
    await withService(async (client) => {
      while (rounds.length < runs) rounds.push(await timeFirstBytes(client));
    });
    const [direct, relayed] = [rounds.flatMap(({ direct }) => direct), rounds.flatMap(({ relayed }) => relayed)];
    return [
      { name: 'first byte, direct, median', value: median(direct), unit: 'ms' },
      { name: 'first byte, by the gateway, median', value: median(relayed), unit: 'ms' },
      { name: 'added by the gateway', value: median(relayed) - median(direct), unit: 'ms', atMost: 5 },
    ];
  },
};
