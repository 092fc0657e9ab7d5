import type { Client } from '../../api/client.ts';
import type { Run } from '../../core/run.ts';
import { detachOnInterrupt } from '../detach.ts';
import { exitCodes, note, print } from '../output.ts';
import { formatRun, formatRuns, formatSandbox } from './format.ts';
import { watch } from './watch.ts';

/** Prints runs that were just submitted: at once with `detach`, and otherwise when they have ended. */
export async function attend(client: Client, submitted: Run[], { detach }: { detach?: boolean }): Promise<void> {
  if (!detach) {
    for (const run of submitted) note(`${run.id}: ${run.task.name} on ${formatSandbox(run)}`);
    detachOnInterrupt(submitted.map(({ id }) => id));
  }
  const runs = detach ? submitted : await watch(client, submitted);
  const [only] = runs;
  if (only && runs.length === 1) print(only, formatRun);
  else print({ items: runs }, ({ items }) => formatRuns(items));
  if (runs.some(({ state }) => state === 'errored')) process.exitCode = exitCodes.infrastructure;
}
