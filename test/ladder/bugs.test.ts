import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { bugs } from '../../fixtures/ladder/source/buggy-server/platform.mjs';
import { ladderPath, ladderServiceForFile, timeout } from '../support/ladder.ts';
import { gradeOn } from './some-checks.ts';

const service = ladderServiceForFile();
const read = (...path: string[]) => readFileSync(ladderPath('source', ...path), 'utf8');

function serverWith(bug: string) {
  const files = readdirSync(ladderPath('source/buggy-server')).map((name) => [name, read('buggy-server', name)]);
  return {
    ...Object.fromEntries(files),
    'docker-compose.yaml': read('buggy-server/docker-compose.yaml').replace('BUG: ""', `BUG: "${bug}"`),
    'openapi.yaml': read('tests/contract.yaml'),
  };
}

describe.skipIf(!service).concurrent('the buggy server, as a Compose stack', { timeout }, () => {
  it('passes every scenario with no bug', async () => {
    const verdicts = await gradeOn(service, 'C2 F1 F2 F3 F4 F5 F6 F7 F8 F9', serverWith(''));
    expect(Object.values(verdicts).map(({ status }) => status)).toEqual(Array(10).fill('PASS'));
  });

  it.each(Object.entries(bugs))('with the bug %s, starts and fails %s', async (bug, id) => {
    // F6 judges the exchanges of the others, and is to catch what they let through.
    const others = id === 'F6' ? ['C2', 'F1'] : ['C2'];
    const verdicts = await gradeOn(service, [...others, id].join(' '), serverWith(bug));
    for (const other of others) expect(verdicts[other]).toMatchObject({ status: 'PASS' });
    expect(verdicts[id]).toMatchObject({
      status: 'FAIL',
      detail: expect.stringMatching(/and must|must have required/),
    });
  });
});
