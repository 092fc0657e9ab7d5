import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Grader } from '../../../activities/oracle/grader.ts';
import { grade } from '../../../activities/oracle/kinds/index.ts';
import { Past } from '../../../activities/oracle/past.ts';
import { Submission } from '../../../activities/oracle/submission.ts';
import { toBytes } from '../../../activities/sandbox/byte-strings.ts';
import { ancestorsOf } from '../../../activities/sandbox/paths.ts';
import { SnapshotStore } from '../../../activities/snapshots/store.ts';
import { contentOf, usualFolder } from '../../../activities/snapshots/tree.ts';
import { parseChecks } from '../../../core/checks/check-table.ts';

export const checkOf = (table) => parseChecks([{ id: 'it', ...table }], 600, 'task.toml')[0];

/** A real snapshot of files, each given as its content or as `{ link }`. */
export const submissionOf = (files, ignore: string[] = []) => submissionAfter([files], { ignore });

/** The same, after a snapshot of each set of files. `planned` and `graded` are indexes of these. */
export async function submissionAfter(
  versions,
  { ignore = [], planned = undefined, graded = -1 } = {},
): Promise<Submission> {
  const folder = mkdtempSync(join(tmpdir(), 'proctor-submission-'));
  const store = await SnapshotStore.open(join(folder, 'store'), []);
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  const snapshots = [];
  for (const files of versions)
    snapshots.push(await store.writeTree(snapshots.at(-1) ?? null, await treeOf(files, store)));
  const past = new Past(store, { first: snapshots[0], graded: snapshots.at(graded) }, snapshots[planned] ?? null);
  return new Submission(store, () => store.readTree(snapshots.at(graded)), ignore, past);
}

async function treeOf(files, store: SnapshotStore) {
  const tree = new Map();
  for (const [name, file] of Object.entries(files)) {
    const isLink = typeof file.link === 'string';
    const bytes = Buffer.from(isLink ? file.link : file);
    const path = toBytes(name);
    for (const parent of ancestorsOf(path)) tree.set(parent, usualFolder);
    tree.set(path, { ...(isLink ? { kind: 'link' } : { kind: 'file', mode: 0o644 }), ...contentOf(bytes) });
    await store.addBlobs([bytes]);
  }
  return tree;
}

export function gradeWith(
  table,
  submission,
  { sandbox, job = randomUUID(), signal = new AbortController().signal, occasion = undefined } = {},
) {
  return grade(checkOf(table), new Grader(sandbox, submission, job, signal, occasion));
}

/** For the kinds that need no sandbox. */
export async function gradeFiles(table, files) {
  return gradeWith(table, await submissionOf(files));
}
