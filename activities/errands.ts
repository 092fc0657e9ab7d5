import { type Errands, type Settled, settled } from '../core/errands.ts';
import { idleImages } from '../db/image-uses.ts';
import { getTask } from '../db/tasks.ts';
import { heartbeating } from './attempts.ts';
import type { Dependencies } from './context.ts';

export function errandActivities(dependencies: Dependencies): Errands {
  const { db, machine } = dependencies;
  const answer = <Value>(work: () => Promise<Value>): Promise<Settled<Value>> => heartbeating(() => settled(work));
  return {
    chooseSandboxes: ({ tasks, request }) =>
      answer(async () => machine.chooseSandboxes(await Promise.all(tasks.map((task) => getTask(db, task))), request)),
    inspect: ({ task, ...subjects }) =>
      answer(async () => machine.inspect({ ...subjects, task: task ? await getTask(db, task) : undefined })),
    pruneImages: ({ before, dryRun }) => answer(() => pruneImages(dependencies, new Date(before), dryRun)),
  };
}

async function pruneImages({ db, backend: open }: Dependencies, before: Date, dryRun: boolean): Promise<string[]> {
  const pruned: string[] = [];
  for (const { backend: name, image } of await idleImages(db, before)) {
    const backend = await open(name);
    // A run may have taken it up while the others were removed.
    if (!(await backend.findImage(image)) || (await idleImages(db, before, image)).length === 0) continue;
    if (dryRun || (await backend.removeImage(image))) pruned.push(image);
  }
  return pruned;
}
