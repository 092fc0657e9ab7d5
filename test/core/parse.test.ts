import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { budgetSchema } from '../../core/budget.ts';
import { InputError } from '../../core/errors.ts';
import { parseInput } from '../../core/parse.ts';

const schema = z.strictObject({
  task: z.string().min(1),
  repeats: z.int().positive().default(1),
  budget: budgetSchema.optional(),
  piped: z.preprocess((value) => value, budgetSchema.transform(Object.keys)).optional(),
  arms: z.record(z.string().regex(/^[a-z]+$/), z.array(budgetSchema)).optional(),
  judge: z.union([z.literal(false), z.strictObject({ every: z.int() })]).optional(),
  agent: z.union([z.strictObject({ name: z.string() }), z.strictObject({ command: z.string() })]).optional(),
  study: z
    .discriminatedUnion('kind', [z.object({ kind: z.literal('a') }), z.object({ kind: z.literal('b') })])
    .optional(),
  url: z.url().optional(),
  port: z.number('Use a port number').optional(),
});

function refusal(value: unknown): string {
  try {
    parseInput(schema, value, 'request');
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  return 'accepted';
}

describe('parseInput', () => {
  test('returns the value with its defaults', () => {
    expect(parseInput(schema, { task: 'ledger' }, 'request')).toEqual({ task: 'ledger', repeats: 1 });
  });

  test.each([
    [{ budget: { turn: 1 } }, '"budget" has an unknown key "turn"; did you mean "turns"?'],
    [{ piped: { token: 1 } }, '"piped" has an unknown key "token"; did you mean "tokens"?'],
    [{ arms: { a: [{}, { second: 1 }] } }, '"arms.a[1]" has an unknown key "second"; did you mean "seconds"?'],
    [{ judge: { evry: 1 } }, '"judge" has an unknown key "evry"; did you mean "every"?'],
    [{ agent: { comand: 'x' } }, '"agent" has an unknown key "comand"; did you mean "command"?'],
  ])('names the nearest valid key for %j', (fields, message) => {
    expect(refusal({ task: 'ledger', ...fields }).split('\n')[0]).toBe(`request: ${message}`);
  });

  test('lists the valid keys when none is near', () => {
    expect(refusal({ task: 'a', budget: { dollars: 1 } })).toContain('The choices are turns, tokens, seconds, usd');
  });

  test('puts a misspelt key before the field that it leaves missing', () => {
    expect(refusal({ tsk: 'ledger' })).toBe(
      'request: it has an unknown key "tsk"; did you mean "task"?\nrequest: "task" is missing',
    );
  });

  test.each([
    [{ task: '' }, '"task" must not be empty'],
    [{ task: ['a'] }, '"task" must be text, not a list'],
    [{ repeats: 1.5 }, '"repeats" must be a whole number, not 1.5'],
    [{ repeats: 0 }, '"repeats" must be more than 0'],
    [{ judge: true }, '"judge" must be false or an object'],
    [{ judge: {} }, '"judge.every" is missing'],
    [{ study: { kind: 'c' } }, '"study.kind" must be "a" or "b"'],
    [{ study: {} }, '"study.kind" is missing; it must be "a" or "b"'],
    [{ arms: { A: [] } }, '"arms.A" must match /^[a-z]+$/'],
    [{ port: 'x' }, '"port": Use a port number'],
  ])('says what is wrong with %j', (fields, message) => {
    expect(refusal({ task: 'ledger', ...fields })).toBe(`request: ${message}`);
  });

  test('never echoes text, which may be a secret', () => {
    expect(refusal({ task: 'a', url: 'hunter2', repeats: 'hunter2', judge: 'hunter2' })).not.toContain('hunter2');
  });

  test('keeps the message short however much is wrong', () => {
    const message = refusal({ ['k'.repeat(100_000)]: 1, arms: { a: Array(1000).fill(null) } });
    expect(message.length).toBeLessThan(1000);
    expect(message).toMatch(/and 997 more$/);
  });

  test('answers any JSON with a value or a message that names the source', () => {
    const fields = fc.dictionary(fc.constantFrom(...Object.keys(schema.shape)), fc.jsonValue());
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fields), (value) => /^(accepted$|request: )/.test(refusal(value))),
      { seed: 1, numRuns: 300 },
    );
  });
});
