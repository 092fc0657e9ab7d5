import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Subtask, submittedPlanSchema, wavesOf } from '../../../core/harness/plan.ts';
import { subtasks } from '../../support/test-run.ts';

/** Acyclic, and listed in any order. */
const plans = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 32, size: 'max' })
  .chain((all) => {
    const deps = all.map((picks, index) => [`s${index}`, index === 0 ? [] : picks.map((pick) => `s${pick % index}`)]);
    return fc.shuffledSubarray(subtasks(Object.fromEntries(deps)), { minLength: all.length });
  });

function problemsOf(list: unknown): string {
  const { error } = submittedPlanSchema.safeParse({ subtasks: list });
  return error?.issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('\n') ?? '';
}

test('every subtask runs once, after its needs, and waits only for them or for room in a wave', () => {
  const property = fc.property(plans, fc.integer({ min: 1, max: 8 }), (plan, width) => {
    expect(problemsOf(plan)).toBe('');
    const waves = wavesOf(plan, width);
    const waveOf = (id: string): number => waves.findIndex((wave) => wave.includes(id));
    expect(waves.flat().sort()).toEqual(plan.map(({ id }) => id).sort());
    expect(Math.max(...waves.map((wave) => wave.length))).toBeLessThanOrEqual(width);
    for (const { id, deps } of plan) {
      const earliest = Math.max(-1, ...deps.map(waveOf)) + 1;
      expect(waveOf(id)).toBeGreaterThanOrEqual(earliest);
      expect(waves.slice(earliest, waveOf(id)).filter((wave) => wave.length < width)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a plan with a cycle is refused, by a chain of needs that is really in it', () => {
  const property = fc.property(plans, fc.nat(), (plan, pick) => {
    const byId = new Map(plan.map((subtask): [string, Subtask] => [subtask.id, structuredClone(subtask)]));
    const top = `s${pick % plan.length}`;
    let root = byId.get(top);
    while (root?.deps[0]) root = byId.get(root.deps[0]);
    root?.deps.push(top);

    const problem = problemsOf([...byId.values()]);
    const chain = problem.match(/s\d+/g) ?? [];
    expect(problem).toContain('has a cycle');
    expect(chain.at(-1)).toBe(chain[0]);
    for (const [index, id] of chain.slice(0, -1).entries()) expect(byId.get(id)?.deps).toContain(chain[index + 1]);
  });
  fc.assert(property, { seed: 1 });
});

const [a] = subtasks({ a: [] });

test.each([
  ['no subtask', [], 'subtasks'],
  ['an unknown need', subtasks({ a: ['ghost'] }), 'no subtask "ghost", which is in the deps of "a"'],
  ['a repeated id', [a, a], '"a" more than once'],
  ['a blank goal', [{ ...a, goal: ' ' }], '0.goal'],
  ['no criterion', [{ id: 'a', goal: 'Build.' }], '0.criterion'],
  ['a null subtask', [a, null], 'subtasks.1'],
  ['deps as text', [{ ...a, deps: 'b' }], '0.deps'],
  ...['', 'two words', 'a/b', '-a', 'a\n', 'a'.repeat(41)].map((id) => [
    `the id ${JSON.stringify(id)}`,
    [{ ...a, id }],
    '0.id',
  ]),
  ['33 subtasks', Array.from({ length: 33 }, (_, index) => ({ ...a, id: `s${index}` })), '32'],
] as [string, unknown, string][])('a plan with %s is refused', (_, list, problem) => {
  expect(problemsOf(list)).toContain(problem);
});

test('a planner may leave out deps and add keys of its own', () => {
  const given = { id: 'a', goal: 'Build a.', criterion: 'a works.', title: 'A' };
  expect(submittedPlanSchema.parse({ subtasks: [given], notes: '' })).toEqual({ subtasks: [a] });
});
