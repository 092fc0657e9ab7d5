import { parse, stringify } from 'smol-toml';
import type { TreeEntry } from '../../file-tree.ts';
import type { Task } from '../../tasks/task.ts';
import { paragraphs } from '../../text.ts';
import { textFile } from '../../text-files.ts';

const kept = /^(workspace|environment)(\/|$)/;
/** What makes the starting state. The rest of the table is about fixing. */
const keptKeys = ['ignore', 'repo', 'setup', 'setup_env', 'setup_timeout_sec', 'keep_history'];

/** The same files and sandbox as the finding's, without its script, its solution or its cheats. */
export function reviewTaskOf(task: Task, files: readonly TreeEntry[]): TreeEntry[] {
  const original = files.find(({ path }) => path === 'task.toml');
  const { environment, agent, verifier, proctor } = parse(
    original?.kind === 'file' ? new TextDecoder().decode(original.content) : '',
  );
  const { repeats, scriptTimeoutSec } = task.checks.find((check) => check.kind === 'fix') ?? {};
  const settings = {
    task: { name: `${task.name.slice(0, 190)}-review` },
    environment,
    agent: { ...Object(agent), timeout_sec: undefined },
    verifier,
    proctor: {
      ...Object.fromEntries(Object.entries(Object(proctor)).filter(([key]) => keptKeys.includes(key))),
      // A claim is tried on the very files that the reviewer saw.
      keep_hooks: true,
      checks: [{ id: 'claims', kind: 'findings', only_new: true, repeats, script_timeout_sec: scriptTimeoutSec }],
    },
  };
  const instruction = paragraphs(
    'Review the patch below, which is already applied to the working directory. Report each defect that it brings into the files that it touches.',
    'A finding counts only if its script exits 0 with the patch and not without it. So leave out what was wrong before, and whether the patch does what it was meant to.',
    `## What the patch is meant to fix\n\n${task.instruction}`,
    '## The patch',
  );
  return [
    ...files.filter(({ path }) => kept.test(path)),
    textFile('task.toml', `${stringify(settings)}\n`),
    textFile('instruction.md', `${instruction}\n`),
  ];
}
