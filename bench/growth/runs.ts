import { note } from '../../cli/output.ts';
import { uploadDraft } from '../../cli/upload.ts';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { type Cost, costPerRun } from '../cost.ts';
import { runExperiment } from '../experiment.ts';
import type { Figure } from '../part.ts';
import { median } from '../samples.ts';
import { withModel, withService } from '../service.ts';
import { appending, checkOf, commandsPerRun, runsAtOnce, taskOf } from '../work.ts';
import { type Memory, memoryOf } from './memory.ts';
import { grouped, tenfold } from './tenfold.ts';

/** `done` is the share of the runs that had ended. */
type Sample = Memory & { done: number };

/** Seldom, since a sample costs CPU time too. */
const samplesPerExperiment = 50;

/** Memory has levelled off if the last fifth of the runs takes hardly more than the middle fifth. */
export function levelling(name: string, of: keyof Memory, samples: Sample[]): Figure[] {
  const between = (from: number, to: number): number =>
    median(samples.filter(({ done }) => done >= from && done <= to).map((sample) => sample[of]));
  const [first, middle, last] = [between(0, 0.2), between(0.4, 0.6), between(0.8, 1)];
  return [
    { name: `${name}: first fifth`, value: first, unit: 'MiB' },
    { name: `${name}: middle fifth`, value: middle, unit: 'MiB' },
    { name: `${name}: last fifth`, value: last, unit: 'MiB' },
    { name: `${name}: last / middle`, value: last / middle, unit: '×', atMost: 1.1 },
  ];
}

export function growthInRuns(size: number): Promise<Figure[]> {
  return withService(
    (client) =>
      withModel(client, appending(commandsPerRun), async (model) => {
        const { pid } = await client.service();
        const { digest: task } = await uploadDraft(client, 'lines', taskOf(checkOf(commandsPerRun)));
        const time = async (runs: number): Promise<Cost & { samples: Sample[] }> => {
          note(`  ${grouped(runs)} runs`);
          const samples: Sample[] = [];
          const watch = async ({ ledger }: Experiment): Promise<void> => {
            const done = ledger.scored / runs;
            if (done * samplesPerExperiment >= samples.length) samples.push({ ...(await memoryOf(pid)), done });
          };
          const batch = { task, model, runs, atOnce: runsAtOnce };
          return { ...(await costPerRun(runs, () => runExperiment(client, batch, watch))), samples };
        };
        // A cold process would make the smaller size look slow, and so flatter the larger.
        await time(size);
        const [small, large] = [await time(size), await time(10 * size)];
        return [
          ...tenfold('time a run, by runs', 's', size, [small.seconds, large.seconds]),
          ...tenfold('CPU a run, by runs', 's', size, [small.cpuSeconds, large.cpuSeconds]),
          ...levelling("the service's memory", 'own', large.samples),
          ...levelling('memory with its servers', 'all', large.samples),
        ];
      }),
    { PROCTOR_CONCURRENCY: `${runsAtOnce}` },
  );
}
