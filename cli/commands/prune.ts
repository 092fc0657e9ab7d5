import type { Command } from 'commander';
import { formatBytes } from '../../core/limits.ts';
import type { Pruned } from '../../core/pruning.ts';
import { count } from '../../core/render/figures.ts';
import { connect } from '../connect.ts';
import { number } from '../numbers.ts';
import { exitCodes, print, safe } from '../output.ts';

export function define(command: Command): void {
  command
    .option('--older-than <days>', 'how long ago a run must have ended', number, 30)
    .option('--dry-run', 'only say what would go')
    .option('--shrink', "also give the database's free space back to the disk; runs wait meanwhile")
    .action(async ({ olderThan, ...flags }: { olderThan: number; dryRun?: boolean; shrink?: boolean }) => {
      const pruned = await (await connect()).prune({ olderThanDays: olderThan, ...flags });
      print(pruned, describe);
      if (pruned.workers.some(({ error }) => error)) process.exitCode = exitCodes.infrastructure;
    });
}

function describe({ dryRun, snapshots: { runs, bytes, keptForRetry }, workers }: Pruned): string {
  const verb = dryRun ? 'Would remove' : 'Removed';
  return safe(
    [
      `${verb} the snapshots of ${count(runs, 'run')} (${formatBytes(bytes)}).`,
      ...(keptForRetry > 0 ? [`Kept those of ${count(keptForRetry, 'run')} that an experiment may go on from.`] : []),
      ...workers.flatMap(({ name, images, error }) =>
        error
          ? `Worker ${name} did not look at its images: ${error}`
          : [`${verb} ${count(images.length, 'image')} on worker ${name}.`, ...images.map((image) => `  ${image}`)],
      ),
    ].join('\n'),
  );
}
