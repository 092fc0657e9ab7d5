import { stringify } from 'smol-toml';
import { z } from 'zod';
import { budgetSchema } from '../budget.ts';
import { matcherGroup } from '../checks/detect.ts';
import type { TreeEntry } from '../file-tree.ts';
import { parseInput } from '../parse.ts';
import { label, text } from '../tasks/task-fields.ts';
import { entriesOf } from '../text-files.ts';
import { historyTable } from './history.ts';

/** The ids of the checks that a memory study reads. */
export const memoryChecks = { reproposed: 'not-reproposed', violated: 'no-violation' } as const;

const { commits, as_of, paths } = historyTable.shape;
const count = ({ any_of, all_of }: z.infer<typeof matcherGroup>): number => any_of.length + all_of.length;

/** CommitLoreBench's keys, and from `as_of` on Proctor's own. */
const fileSchema = z.strictObject({
  id: label,
  description: z.string().nullish(),
  repo: z.strictObject({ kind: z.literal('synthetic').optional(), seed_commits: commits }),
  prompt: text,
  detect: z.strictObject({
    reproposed_if: matcherGroup.refine((group) => count(group) > 0, 'needs a matcher in "any_of" or "all_of"'),
    violation_if: matcherGroup.nullish(),
  }),
  budget: budgetSchema.default({}),
  as_of,
  paths,
  solution: text.optional(),
  cheats: z.record(z.string().regex(/^\w[\w.-]*$/, 'must be a plain name'), text).default({}),
});

/** The folder of the task that a CommitLoreBench file describes. */
export function benchTaskFolder(document: unknown, source: string): TreeEntry[] {
  const { id, repo, prompt, detect, budget, as_of, paths, solution, cheats } = parseInput(fileSchema, document, source);
  const groups = { [memoryChecks.reproposed]: detect.reproposed_if, [memoryChecks.violated]: detect.violation_if };
  const checks = Object.entries(groups).flatMap(([id, group]) =>
    group && count(group) > 0 ? { id, kind: 'detect', ...group } : [],
  );
  const proctor = {
    budget,
    ignore: ['node_modules', '__pycache__'],
    // They could sway only a test runner, and a dependency that is added in one must be seen.
    keep_hooks: true,
    checks,
    history: { as_of, paths, commits: repo.seed_commits },
    cheats: Object.fromEntries(Object.keys(cheats).map((name) => [name, { trips: memoryChecks.reproposed }])),
  };
  const workspace = repo.seed_commits.flatMap(({ files }) => Object.entries(files));
  return entriesOf({
    'task.toml': stringify({ task: { name: id }, proctor }),
    'instruction.md': prompt,
    ...Object.fromEntries(workspace.map(([path, content]) => [`workspace/${path}`, content])),
    ...(solution && { 'solution/solve.sh': solution }),
    ...Object.fromEntries(Object.entries(cheats).map(([name, script]) => [`cheats/${name}/solve.sh`, script])),
  });
}
