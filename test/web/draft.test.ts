import { expect, test } from 'vitest';
import { z } from 'zod';
import { resolveSpec } from '../../core/resolve-spec.ts';
import { runSpecSchema } from '../../core/run-spec.ts';
import { draftOf, specOf } from '../../web/runs/new/draft.ts';
import { groups } from '../../web/runs/new/options.ts';
import { taskWith } from '../support/test-run.ts';

test('the form has a field for every option of a run spec', () => {
  const { properties } = z.toJSONSchema(runSpecSchema.clone({ ...runSpecSchema.def }), { io: 'input' });
  const paths = Object.entries(properties).flatMap(([key, schema]) => {
    const inner = (schema.anyOf ?? [schema]).flatMap((choice) => Object.keys(choice.properties ?? {}));
    return inner.length > 0 ? inner.map((name) => `${key}.${name}`) : key;
  });
  expect(paths).toContain('rescue.keepTurns');
  expect(['task', ...Object.values(groups).flatMap((options) => options.map(({ path }) => path))]).toEqual(
    expect.arrayContaining(paths),
  );
});

const model = 'local/a';

test.each([
  {
    ...{ model, harness: 'parallel', plan: { granularity: 'fine', parallelism: 0 }, seed: 0, lessons: false },
    ...{
      budget: { turns: 9, usd: 0.5 },
      sampling: { temperature: 0, reasoningEffort: 'low' },
      rescue: { keepTurns: 0 },
    },
    ...{ judge: { every: 3, model: 'local/b' }, systemPrompt: { append: ' Be brief.\n' }, files: { 'a.b/c': '' } },
    compaction: ['structured_eviction', 'tool_result_mask'],
  },
  { model, judge: false, rescue: true, compaction: [] },
  { model, agent: 'codex', judge: true },
  {
    model,
    agent: { name: 'pi', version: '1.2.3', args: ['--a', 'b c'], env: { A: '1' }, config: { 'notes.md': 'x' } },
  },
  { agent: { command: 'make\nmake test', folder: 'a'.repeat(64) } },
  { agent: 'prediction:a:b', patch: 'diff\n' },
  { agent: 'solution' },
])('a run of %j fills in the form to the same effect', (given) => {
  const resolved = (spec) => resolveSpec(runSpecSchema.parse(spec), taskWith());
  const first = resolved({ task: 'task', ...given });
  expect(resolved(specOf('task', draftOf(first)))).toEqual(first);
});

test('the sample agent is offered its own option, and no files', () => {
  const draft = { agent: 'sample', model, samples: '16', files: [['a', 'b']] };
  expect(specOf('task', draft)).toEqual({ task: 'task', agent: 'sample', model, samples: 16 });
});

test('what was typed for one agent is left out for another that cannot honour it', () => {
  const draft = { model, harness: 'parallel', 'judge.every': '3', 'agent.version': '1.2.3', 'budget.turns': '5' };
  expect(specOf('task', { ...draft, agent: 'nothing' })).toEqual({
    task: 'task',
    agent: 'nothing',
    budget: { turns: 5 },
  });
});
