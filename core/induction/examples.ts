import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';
import { parseInput } from '../parse.ts';
import { bytesOf, keyOf, parseValue, toJson, type Value } from './values.ts';

export interface Example {
  /** The arguments, in order. */
  input: Value[];
  output: Value;
}

export interface Splits {
  train: Example[];
  held_out: Example[];
}

/** For an object with known keys, which `parseValue` gives as a map. */
export function fromMap<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => (value instanceof Map ? Object.fromEntries(value) : value), schema);
}

const valueSchema = z.custom<Value>((value) => value !== undefined, 'is missing');
export const inputSchema = z.array(valueSchema);

const splitSchema = z
  .array(fromMap(z.strictObject({ input: inputSchema, output: valueSchema })))
  .min(1)
  .max(limits.splitExamples);

export const splitKeys = { train: splitSchema, held_out: splitSchema };

export function readValue(json: string, source: string): Value {
  try {
    return parseValue(json);
  } catch (error) {
    throw new InputError(
      `${source}: ${error instanceof SyntaxError ? 'this is not JSON: ' : ''}${messageOf(error).replace(/\s+/g, ' ')}`,
    );
  }
}

/** Reads a task's file of examples. */
export function parseSplits(json: string, source: string): Splits {
  const splits = parseInput(fromMap(z.strictObject(splitKeys)), readValue(json, source), source);
  const problem = problemOfSplits(splits);
  if (problem) throw new InputError(`${source}: ${problem}`);
  return splits;
}

export function writeSplits(splits: Splits): string {
  const lines = (examples: readonly Example[]): string =>
    examples.map(({ input, output }) => `    {"input": ${toJson(input)}, "output": ${toJson(output)}}`).join(',\n');
  return `{\n  "train": [\n${lines(splits.train)}\n  ],\n  "held_out": [\n${lines(splits.held_out)}\n  ]\n}\n`;
}

/** Every example, with its place as a message names it. */
export function placed(splits: Splits): [place: string, example: Example][] {
  return (['train', 'held_out'] as const).flatMap((name) =>
    splits[name].map((example, at): [string, Example] => [`${name}[${at}]`, example]),
  );
}

export function problemOfSplits(splits: Splits): string | null {
  for (const name of ['train', 'held_out'] as const) {
    if (bytesOf(splits[name].map(({ input, output }) => [input, output])) > limits.splitBytes)
      return `"${name}" is over ${formatBytes(limits.splitBytes)}; use fewer or smaller examples`;
  }
  const seen = new Map<string, string>();
  for (const [place, { input }] of placed(splits)) {
    const earlier = seen.get(keyOf(input));
    if (earlier) return `"${place}" has the input of "${earlier}"; every example needs its own`;
    seen.set(keyOf(input), place);
  }
  return null;
}
