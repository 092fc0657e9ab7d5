import { z } from 'zod';

export const candidatesFolder = 'candidates';

/** Numbered from 1, and in order when sorted. */
export function candidatePath(number: number): string {
  return `${candidatesFolder}/${String(number).padStart(3, '0')}.py`;
}

const codeBlock = /^([ \t]*)(`{3,})[^`\n]*\n(.*?)(?:^[ \t]*\2`*[ \t]*$|(?!.))/gms;

/** A reply's last code block that defines `solve`, or else its last block, or else all of it. */
export function codeIn(reply: string): string {
  const blocks = [...reply.replaceAll('\r\n', '\n').matchAll(codeBlock)].map(([, indent, , code = '']) =>
    code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  );
  return blocks.findLast((code) => /^def solve\b|^solve *=/m.test(code)) ?? blocks.at(-1) ?? reply;
}

export const candidateFlagSchema = z
  .enum(['disagreement', 'table', 'overlap'])
  .describe(
    'An example alone gave another answer; the code holds most training examples; Python takes a held-out input for a training one',
  );
export type CandidateFlag = z.infer<typeof candidateFlagSchema>;

const trainingResultSchema = z
  .object({
    isWellFormed: z.boolean().describe('Whether it loads and defines `solve`'),
    passed: z.int().describe('The training examples that every checker which ran them found right'),
    total: z.int(),
  })
  .describe('All that a reward may see. No held-out example has any part in it');
export type TrainingResult = z.infer<typeof trainingResultSchema>;

export const checkedCandidateSchema = z.object({
  path: z.string(),
  training: trainingResultSchema,
  isSolved: z.boolean().describe('Whether both checkers found every example of both splits right'),
  flags: z.array(candidateFlagSchema),
  detail: z.string().describe('Its first failure'),
});
export type CheckedCandidate = z.infer<typeof checkedCandidateSchema>;

export const judgedProposalSchema = z.object({
  path: z.string(),
  task: z.string().nullable().describe('As a line of a file of tasks. It is text, so that 2.0 stays a float'),
  problem: z.string().nullable(),
});
export type JudgedProposal = z.infer<typeof judgedProposalSchema>;
