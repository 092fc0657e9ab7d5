import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { eventsOfType, type RunEvent } from '../../core/events.ts';
import { artifactsOf } from '../../core/gradings.ts';
import type { Task } from '../../core/tasks/task.ts';
import { verifierOf } from '../../core/tasks/task-steps.ts';
import { isWithin } from '../sandbox/paths.ts';
import { readEntries } from '../snapshots/entries.ts';
import type { SnapshotStore } from '../snapshots/store.ts';
import { addEntry } from '../tasks/tar-entries.ts';

/** A tar of a run's artifacts, each at its `destination` or else its own path, and below its step's name if it has one. */
export async function archiveArtifacts(store: SnapshotStore, task: Task, events: readonly RunEvent[]): Promise<Buffer> {
  const tar = pack();
  for (const { snapshot, step, artifacts } of eventsOfType(events, 'collected')) {
    if (snapshot) continue;
    const entries = await readEntries(store, artifacts);
    for (const { source, destination } of artifactsOf(verifierOf(task, step ?? undefined))) {
      const top = source.slice(1);
      const place = `${step === null ? '' : `${step}/`}${destination ?? top}`;
      // The agent chose where its links lead, and this is unpacked on the user's machine.
      for (const entry of entries.filter(({ kind, path }) => kind !== 'link' && isWithin(path, top)))
        addEntry(tar, { ...entry, path: place + entry.path.slice(top.length) });
    }
  }
  tar.finalize();
  return buffer(tar);
}
