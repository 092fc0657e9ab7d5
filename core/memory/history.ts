import { z } from 'zod';
import { text } from '../tasks/task-fields.ts';
import { filesSchema } from '../text-files.ts';

export const memorySchema = z
  .enum(['on', 'off', 'no-scope', 'no-grade', 'no-lifecycle'])
  .describe("Which records of the task's history the agent is given; `off` also strips them from the history");
export type Memory = z.infer<typeof memorySchema>;

const commit = { message: text, files: filesSchema.default({}) };

/** `[proctor.history]`, as it is spelt in task.toml. */
export const historyTable = z.strictObject({
  commits: z.array(z.strictObject(commit)).min(1).max(1000),
  as_of: z.iso.date().default('2026-01-01'),
  paths: z.array(text).optional(),
});

export const historySchema = z.object({
  commits: z.array(
    z.object({
      ...commit,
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
export function commitTimes({ commits, asOf }: History): number[] {
  return commits.map((_, index) => Date.parse(asOf) / 1000 - (commits.length - index) * daySeconds);
}

/** What `git fast-import` makes the history from. */
export function importStream(history: History, { keepsTrailers }: { keepsTrailers: boolean }): string {
  const data = (content: string): string => `data ${new TextEncoder().encode(content).length}\n${content}\n`;
  const times = commitTimes(history);
  const commits = history.commits.map(({ message, files, trailers }, index) => [
    `commit refs/heads/main\ncommitter Developer <developer@localhost> ${times[index]} +0000\n`,
    data(`${keepsTrailers || trailers.length === 0 ? message.trimEnd() : withoutLastParagraph(message)}\n`),
    ...Object.entries(files).map(([path, content]) => `M 644 inline ${JSON.stringify(path)}\n${data(content)}`),
  ]);
  return commits.flat().join('');
}

/** That is the only place where git looks for trailers. */
function withoutLastParagraph(message: string): string {
  return message
    .trimEnd()
    .split(/\n\s*\n/)
    .slice(0, -1)
    .join('\n\n');
}
