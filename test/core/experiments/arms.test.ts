import { expect, test } from 'vitest';
import { armsOf } from '../../../core/experiments/arms.ts';
import { experimentSpecSchema } from '../../../core/experiments/spec.ts';
import { parseInput } from '../../../core/parse.ts';

const parse = (spec) => parseInput(experimentSpecSchema, { name: 'e', tasks: ['t'], ...spec }, 'e.yaml');
const arms = (spec) => Object.fromEntries(armsOf(parse(spec)).map(({ name, spec }) => [name, spec]));

test('an arm is laid over the defaults limit by limit, but its prompt replaces theirs', () => {
  const defaults = { harness: 'parallel', judge: false, budget: { turns: 5, usd: 1 }, systemPrompt: { append: 'a' } };
  expect(
    arms({ defaults, arms: { same: null, other: { budget: { usd: 2 }, systemPrompt: { replace: 'b' } } } }),
  ).toEqual({
    same: defaults,
    other: { ...defaults, budget: { turns: 5, usd: 2 }, systemPrompt: { replace: 'b' } },
  });
});

test('an agent with no model takes none of the defaults that need one', () => {
  const defaults = { model: 'p/m', rescue: true, budget: { seconds: 9 } };
  expect(arms({ defaults, arms: { floor: { agent: 'nothing' } } }).floor).toEqual({
    agent: 'nothing',
    budget: { seconds: 9 },
  });
});

test.each([
  ["the baseline's model", {}, ['p/a', 'p/a']],
  ['that of the baseline that is named', { baseline: 'b' }, ['p/b', 'p/b']],
  ['the one in the defaults', { defaults: { judge: { model: 'p/j' } } }, ['p/j', 'p/j']],
  ['none, if it is off', { defaults: { judge: false } }, [undefined, undefined]],
])('the judge of every arm is %s', (_, more, judges) => {
  const resolved = arms({ arms: { a: { model: 'p/a' }, b: { model: 'p/b' } }, ...more });
  expect(Object.values(resolved).map(({ judge }) => judge.model)).toEqual(judges);
});

test('harness_effect gives the four harnesses one budget', () => {
  const made = arms({ template: 'harness_effect', defaults: { model: 'p/m', budget: { turns: 9 } } });
  expect(Object.entries(made).map(([name, { harness, budget }]) => [name, harness, budget])).toEqual(
    ['monolithic', 'monolithic+rules', 'orchestrated', 'parallel'].map((name) => [name, name, { turns: 9 }]),
  );
});

test('a default plan goes only to the harnesses that make one', () => {
  const plan = { source: 'reference' };
  const made = arms({ template: 'harness_effect', defaults: { model: 'p/m', plan } });
  expect(Object.values(made).map((arm) => arm.plan)).toEqual([undefined, undefined, plan, plan]);
});

test('model_ab and agent_ab make an arm of each value', () => {
  expect(arms({ template: 'model_ab', models: ['p/a', 'p/b'] })).toMatchObject({
    'p/a': { model: 'p/a' },
    'p/b': { model: 'p/b' },
  });
  expect(arms({ template: 'agent_ab', agents: ['nothing', 'solution'] })).toEqual({
    nothing: { agent: 'nothing' },
    solution: { agent: 'solution' },
  });
});

test.each([
  [{}, /arms: give at least one/],
  [{ arms: { a: { modle: 'x' } } }, /e.yaml: "arms.a" has an unknown key "modle"; did you mean "model"/],
  [{ arms: { a: { seed: 1 } } }, /unknown key "seed"/],
  [{ arms: { 'a\0': {} } }, /must be text on one line/],
  [{ arms: JSON.parse('{"__proto__": {}, "b": {}}') }, /an arm named "__proto__"/],
  [{ arms: { 100: {}, 50: {} } }, /baseline: name it/],
  [{ arms: { current: {} }, baseline: 'curent' }, /did you mean "current"/],
  [{ arms: { a: {} }, defaults: { plan: { granularity: 'fine' } } }, /defaults.plan: no arm makes one/],
  [{ models: ['p/a', 'p/b'] }, /template model_ab/],
  [{ template: 'model_ab', models: ['p/a', 'p/a'] }, /two or more, each of them once/],
  [
    { template: 'model_ab', arms: { a: { model: 'p/a' }, b: { model: 'p/b', budget: {} } } },
    /move "budget" to "defaults"/,
  ],
])('%j is refused', (spec, message) => {
  expect(() => arms(spec)).toThrow(message);
});
