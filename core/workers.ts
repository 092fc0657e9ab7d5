import { z } from 'zod';
import { backendNameSchema } from './run.ts';

/** What a worker says of itself each time that it renews its lease. */
export const workerOfferSchema = z.object({
  name: z.string(),
  host: z.string(),
  places: z.int().describe('How many runs it works on at once'),
  sandbox: backendNameSchema.nullable().describe('Its backend for tasks that name no image, once one is chosen'),
  closed: z.string().nullable().describe('Why it takes no further run, such as a full disk'),
});
export type WorkerOffer = z.infer<typeof workerOfferSchema>;

export const workerSchema = workerOfferSchema
  .extend({ taken: z.int().describe('How many of its places are held') })
  .meta({ id: 'Worker' });
export type Worker = z.infer<typeof workerSchema>;

export interface Waiting {
  id: string;
  /** The worker that has its sandboxes, which is the only one that can take it. */
  worker: string | null;
}

/** Goes down the line, and gives each run that can have a place to the worker with the most that are free. */
export function seat(line: readonly Waiting[], workers: readonly Worker[]): Map<string, string> {
  const rooms = workers.map((worker) => ({ name: worker.name, free: freePlacesOf(worker) }));
  const seats = new Map<string, string>();
  for (const { id, worker } of line) {
    const [room] = rooms
      .filter(({ name, free }) => free > 0 && (worker ?? name) === name)
      .sort((a, b) => b.free - a.free);
    if (!room) continue;
    room.free -= 1;
    seats.set(id, room.name);
  }
  return seats;
}

export function freePlacesOf({ places, taken, closed }: Worker): number {
  return closed === null ? Math.max(0, places - taken) : 0;
}

/** Why a run waits, where that is more than that the places are taken. */
export function obstacleTo({ worker }: Pick<Waiting, 'worker'>, workers: readonly Worker[]): string | null {
  const possible = workers.filter(({ name }) => (worker ?? name) === name);
  if (possible.some(({ closed }) => closed === null)) return null;
  const [first] = possible;
  if (first) return `worker ${first.name} takes no run, as ${first.closed}`;
  return worker ? `worker ${worker}, which has its sandboxes, is not running` : 'no worker is running';
}
