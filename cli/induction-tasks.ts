import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { packEntries } from '../activities/tasks/tar-entries.ts';
import type { Client } from '../api/client.ts';
import { InputError, UnavailableError } from '../core/errors.ts';
import { readValue } from '../core/induction/examples.ts';
import { type Proposal, proposalOf } from '../core/induction/induction-task.ts';
import { type Folder, inductionFolder } from '../core/induction/task-folders.ts';
import { count, percent } from '../core/render/figures.ts';
import { entriesOf } from '../core/text-files.ts';
import { Follower } from './follow.ts';
import { oneLine } from './output.ts';
import { writeTaskFolder } from './task-folder.ts';

/** How many proposals made tasks, and why the others did not. */
export interface Yield {
  proposed: number;
  valid: number;
  validShare: number;
  refused: { source: string; reason: string }[];
}

export function yieldOf(proposals: readonly Proposal[]): Yield {
  const refused = proposals.flatMap((each) => ('problem' in each ? { source: each.source, reason: each.problem } : []));
  const [proposed, valid] = [proposals.length, proposals.length - refused.length];
  return { proposed, valid, validShare: valid / proposed, refused };
}

export function formatYield({ proposed, valid, validShare, refused }: Yield): string {
  return [
    ...refused.map(({ source, reason }) => oneLine(`Refused: ${source}: ${reason}`, 600)),
    `Valid: ${valid} of ${count(proposed, 'proposal')} (${percent(validShare)}).`,
  ].join('\n');
}

/** Writes a folder for each valid proposal, or nothing if one of those is taken. */
export async function writeProposals(
  proposals: readonly Proposal[],
  out: string,
): Promise<{ name: string; folder: string }[]> {
  const valid = proposals.flatMap((each) =>
    'task' in each ? { task: each.task, folder: join(out, each.task.id) } : [],
  );
  const taken = valid.find(({ folder }) => existsSync(folder));
  if (taken)
    throw new InputError(`${taken.folder}: this already exists, and nothing was written; choose another --out`);
  for (const { task, folder } of valid) await writeTaskFolder(folder, inductionFolder(task));
  return valid.map(({ task, folder }) => ({ name: task.id, folder }));
}

/** Stores a task that is on no disk, and gives its digest. */
export async function storeFolder(client: Client, { settings, files }: Folder): Promise<string> {
  const archive = await packEntries([...entriesOf({ 'task.toml': stringify(settings) }), ...files]);
  return (await client.uploadTask(archive)).digest;
}

/** What a proposer's run came to. It waits for the run's end. */
export async function proposalsOf(client: Client, id: string): Promise<Proposal[]> {
  const found: Proposal[] = [];
  for await (const event of new Follower(client).events(id)) {
    for (const { path: source, task, problem } of (event.type === 'check' && event.proposals) || [])
      found.push(task ? proposalOf(source, () => readValue(task, source)) : { source, problem: problem ?? '' });
  }
  if (found.length > 0) return found;
  const { error, state, stopDetail } = await client.run(id);
  if (error) throw new UnavailableError(`run ${id} has no proposals: ${error.message}`);
  throw new InputError(`run ${id} has no proposals; it is ${state}${stopDetail ? ` (${stopDetail})` : ''}`);
}
