import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileCheck } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

test("an experiment's report is the same from the route and the command, is kept in a document, and can be cited", async () => {
  const task = await service.task({ checks: [fileCheck('solved')] }, { 'solution/solve.sh': 'touch solved' });
  const arms = { solves: { agent: 'solution' }, idles: { agent: 'nothing' } };
  const { id } = await service.client.experiments.submit({ name: 'idling', tasks: [task], repeats: 4, arms });
  await until(async () => (await service.client.experiments.get(id)).endedAt, 110_000);

  const headers = { authorization: `Bearer ${service.token}` };
  for (const format of ['csv', 'markdown']) {
    const response = await fetch(`${service.file.url}/v1/experiments/${id}/report?format=${format}`, { headers });
    expect((await service.cli(['report', 'idling', '--format', format])).stdout).toBe(await response.text());
  }
  expect(await service.cli(['report', id, '--metric', 'passed', '--fail-on', 'lower'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^idles is lower than solves on passed: -100.0 points/),
  });

  const page = join(service.scratch, 'page.md');
  writeFileSync(page, '<!-- proctor:begin idling -->\n<!-- proctor:end -->\n');
  expect((await service.cli(['report', 'idling', '--check', page])).code).toBe(1);
  expect(await service.json(['report', 'idling', '--write', page])).toMatchObject({ state: 'updated' });
  expect(await service.json(['report', id, '--check', page])).toMatchObject({ state: 'current' });
  expect(readFileSync(page, 'utf8')).toContain('**idles is lower than solves on score');

  const claims = join(service.scratch, 'claims.yaml');
  const cite = (source: string) =>
    writeFileSync(claims, readFileSync(claims, 'utf8').replace(/.*/, `reports: {r: {${source}}}`));
  const lapse = async () =>
    JSON.parse((await service.cli(['claims', 'check', claims, '--json'])).stdout).claims[0].lapse;
  writeFileSync(
    claims,
    '\nclaims: {idle: {text: It scores less., figure: "comparisons[0].interval", expect: {below: 0}}}',
  );
  cite(`experiment: ${id}`);
  expect(await service.json(['claims', 'approve', claims, 'idle'])).toMatchObject({ passed: true });
  writeFileSync(join(service.scratch, 'saved.json'), (await service.cli(['report', id, '--json'])).stdout);
  cite('file: saved.json');
  expect(await lapse()).toBe(null);
  cite('experiment: idling, level: 0.9');
  expect(await lapse()).toBe('data');
});
