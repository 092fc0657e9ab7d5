import type { Client } from '../../api/client.ts';
import { note } from '../../cli/output.ts';
import { uploadDraft } from '../../cli/upload.ts';
import type { Figure } from '../part.ts';
import { median } from '../samples.ts';
import { withService } from '../service.ts';
import { timesOf, timeTurns } from '../timed-turns.ts';
import { taskOf, textFile } from '../work.ts';
import { grouped, tenfold } from './tenfold.ts';

const turns = 60;
const filesPerFolder = 20;

/** The median milliseconds of a turn that changes one file among `count`, each of about 1 KB. */
async function timeTurnAmong(client: Client, count: number): Promise<number> {
  note(`  ${grouped(count)} files`);
  const files = Array.from({ length: count }, (_, number) =>
    textFile(`workspace/${Math.floor(number / filesPerFolder)}/${number}.txt`, `${number}\n`.padStart(10).repeat(100)),
  );
  const { digest } = await uploadDraft(client, 'files', taskOf('test -s changed.txt', files));
  return median(timesOf((await timeTurns(client, turns, digest)).turns));
}

export function growthInFiles(size: number): Promise<Figure[]> {
  return withService(async (client) => {
    await timeTurns(client, 100);
    return tenfold('a turn, by files', 'ms', size, [
      await timeTurnAmong(client, size),
      await timeTurnAmong(client, 10 * size),
    ]);
  });
}
