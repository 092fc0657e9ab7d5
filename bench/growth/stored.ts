import type { Client } from '../../api/client.ts';
import { connect } from '../../cli/connect.ts';
import { note } from '../../cli/output.ts';
import { uploadDraft } from '../../cli/upload.ts';
import { runExperiment } from '../experiment.ts';
import type { Figure } from '../part.ts';
import { median, timeEach } from '../samples.ts';
import { withModel, withService } from '../service.ts';
import { fillWithCopies, syntheticId, withDatabase } from '../stored-runs.ts';
import { appending, checkOf, runsAtOnce, taskOf } from '../work.ts';
import { grouped, tenfold } from './tenfold.ts';

interface Seeds {
  /** Its runs are the oldest, and the only ones of the task `rare`, so a query that scans is slowest on them. */
  experiment: string;
  /** The run that is copied. */
  original: string;
}

const rareRuns = 8;
const [repeats, leaderboardRepeats] = [50, 3];

function seed(client: Client): Promise<Seeds> {
  return withModel(client, appending(1), async (model) => {
    const { digest: rare } = await uploadDraft(client, 'rare', taskOf(checkOf(1)));
    const experiment = await runExperiment(client, { task: rare, model, runs: rareRuns, atOnce: runsAtOnce });
    const { digest: task } = await uploadDraft(client, 'synthetic', taskOf('test -s lines.txt'));
    const { id: original } = await client.submit({ task, model, judge: false });
    for await (const _ of client.stream(original));
    return { experiment, original };
  });
}

/** Each request says whether its answer holds what it should. */
function requestsOf(client: Client, { experiment }: Seeds, total: number): Record<string, () => Promise<boolean>> {
  const limit = 20;
  const [middle, newest] = [syntheticId(total / 2), syntheticId(total)];
  return {
    'one run': async () => (await client.run(middle)).score?.passed === true,
    "a run's events": async () => (await client.events(middle)).items.length > 0,
    'the newest runs': async () => (await client.runs({ limit })).items[0]?.id === newest,
    'a page from the middle': async () => (await client.runs({ limit, after: middle })).items.length === limit,
    'the running runs': async () => (await client.runs({ limit, state: 'running' })).items.length === 0,
    "a task's runs": async () => (await client.runs({ limit, task: 'rare' })).items.length === rareRuns,
    "an experiment's runs": async () => (await client.runs({ limit, experiment })).items.length === rareRuns,
    "an experiment's report": async () => (await client.experiments.report(experiment)).ledger.scored === rareRuns,
    "a task's leaderboard": async () => (await client.comparisons.leaderboard({ task: ['rare'] })).tasks.length === 1,
  };
}

async function timeRequests(client: Client, seeds: Seeds, total: number): Promise<Map<string, number>> {
  const requests = Object.entries(requestsOf(client, seeds, total));
  const medians = new Map<string, number>();
  // The first round only warms up the service, which has just started.
  for (const [name, request] of [...requests, ...requests]) {
    const times = await timeEach(repeats, async () => {
      if (!(await request())) throw new Error(`the answer to the request for ${name} is wrong`);
    });
    medians.set(name, median(times));
  }
  const whole = await timeEach(leaderboardRepeats, () => client.comparisons.leaderboard());
  return medians.set('the whole leaderboard, for each 1,000', (median(whole) * 1000) / total);
}

export function growthInStoredRuns(size: number): Promise<Figure[]> {
  return withService(async (client, config) => {
    const seeds = await seed(client);
    const timeAt = async (total: number): Promise<Map<string, number>> => {
      note(`  ${grouped(total)} synthetic runs`);
      await withDatabase(config, (db) => fillWithCopies(db, seeds.original, total));
      return timeRequests(await connect(config), seeds, total);
    };
    const [small, large] = [await timeAt(size), await timeAt(10 * size)];
    return [...small].flatMap(([name, ms]) =>
      tenfold(`${name}, by synthetic runs`, 'ms', size, [ms, large.get(name) ?? Number.NaN]),
    );
  });
}
