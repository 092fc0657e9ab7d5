import { join } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../../api/client.ts';
import { allPages } from '../../core/all-pages.ts';
import { InputError, NotFoundError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { connect } from '../connect.ts';
import { Transfers } from '../runs/transfers.ts';

interface Options {
  experiment?: string;
  out: string;
  public?: string;
}

export function define(command: Command): void {
  command
    .argument('[run...]')
    .option('--experiment <experiment>', 'every ended run of an experiment, by id or name')
    .option('--out <folder>', 'where the folders go', 'results')
    .option(
      '--public <names>',
      'host variables and providers whose values are no secret, with commas',
      (more, names) => (names ? `${names},${more}` : more),
    )
    .action(exportRuns);
}

async function exportRuns(named: string[], options: Options): Promise<void> {
  if (named.length === 0 && options.experiment === undefined)
    throw new InputError('name the runs to export, or give --experiment EXPERIMENT');
  const { unpackResult } = await import('../../activities/results/archive.ts');
  const { ResultWriter } = await import('../../activities/results/write-folder.ts');
  const { resultFiles } = await import('../../core/results/files.ts');
  const client = await connect();
  const listed = options.experiment === undefined ? [] : await runsOf(client, options.experiment);
  const unended = new Set(listed.flatMap(({ id, hasEnded }) => (hasEnded || named.includes(id) ? [] : id)));

  const [transfers, writer] = [new Transfers(), new ResultWriter()];
  for (const id of new Set([...named, ...listed.map(({ id }) => id)])) {
    await transfers.attempt({ id }, async () => {
      if (unended.has(id)) return { outcome: 'skipped', detail: 'it has not ended' };
      const files = await unpackResult(await client.results.export(id, options.public));
      const path = join(options.out, id);
      const outcome = await writer.write(path, files);
      const { masked }: { masked: string[] } = JSON.parse(String(files.get(resultFiles.manifest)));
      return { path, outcome, detail: masked.length > 0 ? `masked in the log: ${masked.join(', ')}` : null };
    });
  }
  transfers.report();
}

/** Oldest first. */
async function runsOf(client: Client, experiment: string): Promise<{ id: string; hasEnded: boolean }[]> {
  const runs = await allPages(({ after }) => client.runs({ experiment, after }));
  if (runs.length === 0) throw new NotFoundError(`experiment ${quote(experiment)} has made no run`);
  return runs.reverse().map(({ id, endedAt }) => ({ id, hasEnded: endedAt !== null }));
}
