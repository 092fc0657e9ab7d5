import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { filesOf } from '../../fixtures/ladder/source/rung-files.mjs';
import { ladderPath, runFolder } from '../support/ladder.ts';
import type { TestService } from '../support/service.ts';

/** Grades files on a rung that has only some of the checks, and gives each verdict by its id. */
export async function gradeOn(service: TestService, checks: string, files: Record<string, string>) {
  const rung = { seconds: 60, checks, prompts: [], api: [] };
  const folder = service.folder(randomUUID(), filesOf(rung, { standsAlone: true }));
  for (const part of ['environment', 'tests'])
    cpSync(ladderPath('source', part), join(folder, part), { recursive: true });
  const run = await runFolder(service, folder, { agent: 'nothing', files });
  if (run.error) throw new Error(run.error.message);
  const verdicts = await service.events(run.id, 'check');
  return Object.fromEntries(verdicts.map(({ check, output }) => [check.id, { ...check, output }]));
}
