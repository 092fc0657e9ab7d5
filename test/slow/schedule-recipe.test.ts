import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { givesUp, solves } from '../support/experiments.ts';
import { historiesOf } from '../support/histories.ts';
import { nightClosed, serveWebhook, webhookSecret } from '../support/schedules.ts';
import { fileCheck } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

const [, recipe] = readFileSync(join(packageRoot, 'docs/schedules.md'), 'utf8').split('## With curl only');
const [setUp, gate] = [...recipe.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);

function shell(script: string, variables: Record<string, string>) {
  const env = { PATH: process.env.PATH, PROCTOR_URL: service.file.url, PROCTOR_TOKEN: service.token, ...variables };
  return new Promise<{ code: number; output: string }>((resolve) =>
    execFile('sh', ['-ec', script], { env, cwd: service.scratch }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), output: stdout + stderr }),
    ),
  );
}

test("the docs' recipe passes its gate, and a night on which one prompt regresses fails it and calls the webhook", async () => {
  let hasDrifted = false;
  const model = await service.model((request) =>
    (hasDrifted && request.body.messages[0].content.includes('smallest change that works') ? givesUp : solves)(request),
  );
  for (const name of ['ledger', 'restock'])
    service.folder(`tasks/${name}`, {
      'task.toml': toToml({ proctor: { checks: [fileCheck('solved')] } }),
      'instruction.md': `Solve ${name}.`,
    });
  const hook = await serveWebhook([503]);
  const run = () => shell(setUp + gate, { MODEL: model.name, WEBHOOK: hook.url });

  expect(await run()).toEqual({ code: 0, output: expect.stringContaining('"gate":{"passed":true') });
  const first = await nightClosed(service, 'prompts', 1);
  expect(first).toMatchObject({ state: 'passed', ledger: { scored: 12 }, since: null, alerts: [] });

  hasDrifted = true;
  await service.client.model(model.name, { contextWindow: 100_000 });
  const { code, output } = await run();
  const second = await nightClosed(service, 'prompts', 2);
  expect(code).toBe(1);
  expect(output).toMatch(/candidate.* lower/);
  expect(second).toMatchObject({
    state: 'regressed',
    gate: { passed: false },
    since: {
      experiment: first.experiment,
      arms: [
        { arm: 'current', before: 1, tonight: 1, verdict: 'inconclusive' },
        { arm: 'candidate', before: 1, tonight: 0, verdict: 'regressed' },
      ],
    },
    alerts: [{ delivery: 'delivered', attempts: 2 }],
  });
  expect(second.since.changes.map(({ field }) => field)).toContain('contextWindow');
  expect(model.requests.length).toBe(24);

  const [{ id }] = second.alerts;
  const call = { path: `/${webhookSecret}`, id, reasons: ['regressed', 'gate'], night: { number: 2 } };
  expect(hook.calls).toMatchObject([call, call]);
  expect(hook.calls[0].text).toMatch(/night 2 of prompts .* regressed and failed its gate.*"candidate" regressed/s);

  const shown = (await service.cli(['schedules', 'show', 'prompts'])).stdout;
  expect(shown).toMatch(/\n2 .* regressed .* 12\/12 +delivered\n1 .* passed /);
  const payloads = (await historiesOf(service.temporal(), second.id))
    .flatMap(({ events }) => events.flatMap((event) => Object.values(event)))
    .flatMap((attributes) => (attributes?.input ?? attributes?.result)?.payloads ?? [])
    .map(({ data }) => Buffer.from(data ?? []).toString())
    .join('\n');
  expect(payloads).toContain(second.id);
  expect(payloads).not.toMatch(/smallest|ledger|candidate/);
  expect([output, shown, service.log, payloads].join()).not.toContain(webhookSecret);
}, 300_000);
