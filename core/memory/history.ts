import { z } from 'zod';
import { text } from '../tasks/task-fields.ts';
import { filesSchema } from '../text-files.ts';

export const memorySchema = z
  .enum(['on', 'off', 'no-scope', 'no-grade', 'no-lifecycle'])
  .describe("Which records of the task's history the agent is given; `off` also strips them from the history");
export type Memory = z.infer<typeof memorySchema>;

const commitFields = {
  message: text,
  files: filesSchema
    .refine((files) => !Object.keys(files).some((path) => /(^|\/)\.git(\/|$)/i.test(path)), 'must have no path in .git')
    .default({}),
};

/** `[proctor.history]`, as it is spelt in task.toml. */
export const historyTable = z.strictObject({
  commits: z.array(z.strictObject(commitFields)).min(1).max(1000),
  // TOML reads a day without quotes as a date.
  as_of: z.preprocess((day) => (day instanceof Date ? day.toISOString() : day), z.iso.date()).default('2026-01-01'),
  paths: z.array(text).optional(),
});

export const historySchema = z.object({
  commits: z.array(
    z.object({
      ...commitFields,
      trailers: z.array(z.tuple([z.string(), z.string()])).describe('As git reads them, unfolded'),
    }),
  ),
  asOf: z.string().describe('The day of the task, by which records expire. Each commit is a day before the next'),
  paths: z
    .array(z.string())
    .optional()
    .describe('What the task is about; by default the files that its instruction names'),
});
export type History = z.infer<typeof historySchema>;

const daySeconds = 86_400;

/** Of each commit. They are fixed, so every run of a task starts from the same ids. */
function commitTimes({ commits, asOf }: History): number[] {
  return commits.map((_, index) => Date.parse(asOf) / 1000 - (commits.length - index) * daySeconds);
}

/** What `git fast-import` makes the history from. */
export function importStream(history: History, { keepsTrailers }: { keepsTrailers: boolean }): string {
  const data = (content: string): string => `data ${new TextEncoder().encode(content).length}\n${content}\n`;
  const times = commitTimes(history);
  const commits = history.commits.map((commit, index) => [
    `commit refs/heads/main\ncommitter Developer <developer@localhost> ${times[index]} +0000\n`,
    data(`${keepsTrailers ? commit.message.trimEnd() : withoutTrailers(commit)}\n`),
    ...Object.entries(commit.files).map(([path, content]) => `M 644 inline ${JSON.stringify(path)}\n${data(content)}`),
  ]);
  return commits.flat().join('');
}

/** Git reads them from one paragraph, which is the last but for comments and what follows a scissors line. */
function withoutTrailers({ message, trailers }: History['commits'][number]): string {
  const [[key] = []] = trailers;
  const blocks = message.trimEnd().split(/\n\s*\n/);
  const startsOne = (line: string): boolean => line.includes(':') && line.split(':', 1).join('').trimEnd() === key;
  const at = blocks.findLastIndex((block) => block.split('\n').some(startsOne));
  return at < 0 ? message.trimEnd() : blocks.toSpliced(at, 1).join('\n\n');
}
