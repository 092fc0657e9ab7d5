import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { TooLargeError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { type CommitTask, type Recipe, taskOf } from '../../core/from-commit/commit-task.ts';
import { Rejection, type RejectionReason } from '../../core/from-commit/rejection.ts';
import { splitCommit } from '../../core/from-commit/split-commit.ts';
import type { TestLists } from '../../core/from-commit/test-lists.ts';
import type { Follower } from '../follow.ts';
import { note, oneLine } from '../output.ts';
import { type Repository, withoutCredentials } from '../repository.ts';
import { writeTaskFolder } from '../task-folder.ts';
import { type Commit, compare, parentOf } from './commits.ts';
import { fromMessage, fromModel, type Instruction } from './instruction.ts';
import { measure } from './measure.ts';

/** What is the same for every commit of one command. */
export interface Batch {
  service: Follower;
  repository: Repository;
  recipe: Recipe;
  reporting: readonly TreeEntry[];
  out: string;
  repeats: number;
  /** The text of the user's file. */
  instruction?: string;
  model?: string;
}

interface Named {
  commit: string;
  subject: string;
}
export type Made = Named & TestLists & { folder: string; instruction: Omit<Instruction, 'text'> };
export type Rejected = Named & { reason: RejectionReason; detail: string; run?: string; output?: string };

export async function tryCommit(batch: Batch, commit: Commit): Promise<Made | Rejected> {
  const named = { commit: commit.id, subject: commit.subject };
  const say = (progress: string): void => note(`${commit.id.slice(0, 8)}: ${oneLine(progress, 200)}`);
  try {
    return { ...named, ...(await makeTask(batch, commit, say)) };
  } catch (error) {
    const rejection = error instanceof TooLargeError ? new Rejection('unsupported', error.message) : error;
    if (!(rejection instanceof Rejection)) throw error;
    say(`rejected (${rejection.reason})`);
    return { ...named, reason: rejection.reason, detail: rejection.message, ...rejection.evidence };
  }
}

async function makeTask(batch: Batch, commit: Commit, say: (text: string) => void): Promise<Omit<Made, keyof Named>> {
  const { service, repository, recipe, reporting, model } = batch;
  const parent = parentOf(commit);
  const { changes, paths } = await compare(repository, parent, commit.id);
  const split = splitCommit(changes, paths, recipe);
  const folder = join(batch.out, `${nameOf(repository)}-${commit.id.slice(0, 8)}`);
  if (existsSync(folder)) throw new Rejection('exists', `${folder} already exists; remove it to make the task again`);

  const repo = { url: withoutCredentials(repository.url), commit: parent };
  const task: CommitTask = { repo, split, recipe, reporting, instruction: `A trial of commit ${commit.id}.` };
  say('running its tests before and after the fix');
  const lists = await measure(service, task, batch);

  const { failToPass, flaky } = lists;
  if (model) say(`asking ${model} for an instruction`);
  const { text, ...instruction }: Instruction = model
    ? await fromModel(service.client, model, { repository, commit, split, failToPass })
    : batch.instruction
      ? { text: batch.instruction, source: 'file' }
      : fromMessage(commit, failToPass);
  const metadata = {
    fix_commit: commit.id,
    instruction_source: instruction.source,
    ...(instruction.source === 'model' && { instruction_model: instruction.model }),
    ...(instruction.source === 'model' && instruction.scripted && { instruction_scripted: true }),
    ...(flaky.length > 0 && { flaky_tests: flaky }),
  };
  const url = urlFrom(folder, repository);
  await writeTaskFolder(folder, taskOf({ ...task, repo: { ...repo, url }, instruction: text, metadata, lists }));
  say(`wrote ${folder}`);
  return { folder, ...lists, instruction };
}

export function nameOf({ url }: Repository): string {
  const name = basename(url.replace(/\/?\.git\/*$/, '').replaceAll(':', '/'));
  return name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-').replace(/^[.-]+/, '') || 'commit';
}

/** A task inside its own repository names it by a relative path, and so works in every clone. */
export function urlFrom(folder: string, { url, isClone }: Repository): string {
  if (isClone) return withoutCredentials(url);
  return resolve(folder).startsWith(`${url}/`) ? relative(folder, url) : url;
}
