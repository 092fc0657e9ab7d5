import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Client } from '../api/client.ts';
import { uploadFolder } from '../cli/upload.ts';
import { packageRoot } from '../infra/package-root.ts';
import { serveScriptedModel } from '../infra/scripted-model.ts';

export interface FirstBytes {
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
export async function timeFirstBytes(client: Client): Promise<FirstBytes> {
  // As with a real model, the rest of a reply comes later than its first byte.
  const model = await serveScriptedModel(() => ({ text: 'Done.', midway: () => sleep(20) }));
  try {
    const { key } = await client.addProvider({ key: `scripted-${model.port}`, baseUrl: model.baseUrl, scripted: true });
    const { digest } = await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger'));
    const { id } = await client.submit({
      task: digest,
      agent: { command: 'node --input-type=module -e "$SOURCE"', env: { SOURCE: source } },
      model: `${key}/scripted`,
      budget: { turns: warmUps + calls, seconds: 3600 },
    });
    let output = '';
    for await (const event of client.stream(id)) if (event.type === 'exited') output = event.output;
    if (!output.startsWith('[')) throw new Error(`the agent gave no times. ${output}`);

    const env = { OPENAI_BASE_URL: model.baseUrl };
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', source], { env });
    return { direct: JSON.parse(stdout), relayed: JSON.parse(output) };
  } finally {
    await model.close();
  }
}
