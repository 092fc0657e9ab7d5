import { z } from 'zod';
import { InputError } from '../errors.ts';
import { hashOf } from '../fingerprint.ts';
import { limits } from '../limits.ts';
import { parseInput } from '../parse.ts';
import { type Checked, type Checkers, describeAnswer, returned } from './answers.ts';
import type { JudgedProposal } from './candidates.ts';
import { type Example, fromMap, inputSchema } from './examples.ts';
import { type InductionTask, type Proposal, proposalOf, signatureKeys, withoutRepeats } from './induction-task.ts';
import { agreeing, type Candidate } from './judge-candidates.ts';
import { toJson, type Value } from './values.ts';

/** The fewest of each split that a proposer may give. */
export const fewestExamples = 3;

const inputsSchema = z.array(inputSchema).min(fewestExamples).max(limits.splitExamples);
const outlineSchema = fromMap(z.strictObject({ ...signatureKeys, train: inputsSchema, held_out: inputsSchema }));
type Outline = z.infer<typeof outlineSchema>;

/** A proposal defines `task()`, which gives the types and the inputs, and `solve`, which is run to make the outputs. */
export async function judgeProposals(candidates: readonly Candidate[], checkers: Checkers): Promise<JudgedProposal[]> {
  const judged = new Map<string, Proposal>();
  const described = await checkers.check('outline', 'task', [
    { codes: candidates.map(({ code }) => code), inputs: [[]] },
  ]);
  const outlined = candidates.flatMap(({ path, code }, at) => {
    try {
      return { path, code, outline: outlineIn(described[at]) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      judged.set(path, { source: path, problem: error.message.replaceAll('\n', '; ') });
      return [];
    }
  });

  const batches = outlined.map(({ code, outline }) => ({
    codes: [code],
    inputs: [...outline.train, ...outline.held_out],
  }));
  const ran = await checkers.check('outputs', 'solve', batches);
  for (const [at, { path, code, outline }] of outlined.entries())
    judged.set(
      path,
      proposalOf(path, () => taskFrom(code, outline, ran[at])),
    );

  const whole = [...judged.values()].filter((proposal) => 'task' in proposal);
  const again = await checkers.recheck(
    whole.map(({ task }) => ({
      codes: [task.solution ?? ''],
      splits: [task.train, task.held_out].map((examples) => examples.map(({ input }) => input)),
    })),
  );
  for (const [at, { source, task }] of whole.entries()) {
    const { splits = [], overlap = 0 } = again[at] ?? {};
    if ([...agreeing(task.train, splits[0]), ...agreeing(task.held_out, splits[1])].includes(false))
      judged.set(source, { source, problem: 'solve gives other outputs when each input has a process of its own' });
    if (overlap > 0) judged.set(source, { source, problem: 'a held-out input equals a training one' });
  }

  return withoutRepeats(candidates.flatMap(({ path }) => judged.get(path) ?? [])).map((proposal) => ({
    path: proposal.source,
    task: 'task' in proposal ? lineOf(proposal.task) : null,
    problem: 'task' in proposal ? null : proposal.problem,
  }));
}

function outlineIn(checked: Checked | undefined): Outline {
  const [answer] = checked?.answers ?? [];
  const value = returned(answer);
  if (value === undefined) throw new InputError(`task(): ${describeAnswer(answer)}`);
  return parseInput(outlineSchema, value, 'task()');
}

function taskFrom(solution: string, outline: Outline, checked: Checked | undefined): object {
  const examples = [...outline.train, ...outline.held_out].map((input, at): Example => {
    const output = returned(checked?.answers[at]);
    if (output === undefined)
      throw new InputError(`solve, on input ${at + 1}: ${describeAnswer(checked?.answers[at])}`);
    return { input, output };
  });
  const train = examples.splice(0, outline.train.length);
  return { ...outline, id: `proposed-${hashOf(solution).slice(0, 8)}`, train, held_out: examples, solution };
}

function lineOf(task: InductionTask): string {
  const asValue = (part: unknown): Value => {
    if (Array.isArray(part)) return part.map(asValue);
    if (typeof part !== 'object' || part === null || part instanceof Map) return part as Value;
    return new Map(Object.entries(part).map(([key, inner]) => [key, asValue(inner)]));
  };
  return toJson(asValue(task));
}
