import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { packageRoot, version } from '../../activities/package-root.ts';
import { createApi } from '../../api/app.ts';
import { releases } from '../releases/scenario.ts';
import { breakingChanges } from './breaking-changes.ts';

const api = await createApi({ version, dashboardFolder: join(packageRoot, 'dist/web') }, '', pino({ level: 'silent' }));
const today = (await api.inject('/openapi.json')).json();

test('openapi.json is what the routes say; "npm run openapi" writes it', async () => {
  await expect(`${JSON.stringify(today, null, 1)}\n`).toMatchFileSnapshot(join(packageRoot, 'openapi.json'));
});

test.each(releases)('nothing that release $name offered is broken', ({ folder }) => {
  expect(breakingChanges(JSON.parse(readFileSync(join(folder, 'openapi.json'), 'utf8')), today)).toEqual([]);
});

describe('the check for breaking changes', () => {
  function faultsAfter(change) {
    const document = structuredClone(today);
    const { paths, components } = document;
    const { RunSpecInput: spec, Run: run, RunEvent: event } = components.schemas;
    change({ paths, spec, run, event, turns: spec.properties.budget.properties.turns });
    return breakingChanges(today, document);
  }

  test.each([
    ['GET /v1/runs/{id}/diff is gone', ({ paths }) => delete paths['/v1/runs/{id}/diff']],
    ['GET /v1/runs.query state is gone', ({ paths }) => Object.assign(paths['/v1/runs'].get, { parameters: [] })],
    ['POST /v1/runs body now needs seed', ({ spec }) => spec.required.push('seed')],
    ['POST /v1/runs body.seed is gone', ({ spec }) => delete spec.properties.seed],
    ['POST /v1/runs body.harness refuses monolithic', ({ spec }) => spec.properties.harness.enum.shift()],
    ['POST /v1/runs body.budget.turns has a tighter maximum', ({ turns }) => Object.assign(turns, { maximum: 9 })],
    ['GET /v1/runs/{id} 200.setup is gone', ({ run }) => delete run.properties.setup],
    ['GET /v1/runs/{id} 200 may now lack id', ({ run }) => run.required.shift()],
    ['GET /v1/runs/{id} 200.key may now be a null', ({ run }) => Object.assign(run.properties.key, { type: 'null' })],
  ])('finds that %s', (fault, change) => {
    expect(faultsAfter(change)).toContain(fault);
  });

  test('allows what is only added or loosened', () => {
    const faults = faultsAfter(({ paths, spec, run, event, turns }) => {
      paths['/v1/new'] = paths['/v1/runs'];
      spec.properties.note = run.properties.note = { type: 'string' };
      spec.properties.harness.enum.push('new');
      run.required.push('note');
      event.oneOf.unshift({ type: 'object', properties: { type: { type: 'string', const: 'new' } } });
      delete turns.maximum;
    });

    expect(faults).toEqual([]);
  });
});
