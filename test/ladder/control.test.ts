import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { stack } from '../../fixtures/ladder/source/checks/runtime.mjs';
import { rungs } from '../../fixtures/ladder/source/registry.mjs';
import { checksNotPassed, ladderPath, ladderServiceForFile, runFolder, timeout } from '../support/ladder.ts';

const service = ladderServiceForFile();

describe.skipIf(!service)('the positive control', { timeout }, () => {
  for (const { name } of rungs) {
    // The top rung has every check, so the others add little but time.
    const tags = name === 'L7_full_platform' ? [] : ['thorough'];

    it(`passes ${name}`, { tags }, async () => {
      const run = await runFolder(service, ladderPath(name), { agent: 'solution' });
      expect(run.error).toBeNull();
      expect(checksNotPassed(run)).toEqual([]);
      expect(run.score.percent).toBe(100);
    });
  }

  it('keeps its books when orders race, and serves its front end', { tags: ['thorough'] }, async () => {
    const folder = service.folder('races', {
      'task.toml': toToml({ proctor: { stack, checks: [{ id: 'races', kind: 'http', scenario: 'races.mjs' }] } }),
      'instruction.md': 'Build the platform.',
      'tests/races.mjs': readFileSync(join(import.meta.dirname, 'races.mjs')),
    });
    cpSync(ladderPath('source/environment'), join(folder, 'environment'), { recursive: true });
    cpSync(ladderPath('source/control'), join(folder, 'solution'), { recursive: true });

    const run = await runFolder(service, folder, { agent: 'solution' });
    expect(run.checks).toMatchObject([{ status: 'PASS' }]);
  });
});
