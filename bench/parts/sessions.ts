import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../api/client.ts';
import { uploadDraft } from '../../cli/upload.ts';
import type { Script } from '../../infra/scripted-model.ts';
import { runExperiment } from '../experiment.ts';
import { countHeartbeatTimeouts } from '../heartbeats.ts';
import type { Part } from '../part.ts';
import { median, quantile } from '../samples.ts';
import { withModel, withService } from '../service.ts';
import { append, checkOf, finish, taskOf } from '../work.ts';

const modelMs = 5000;
const turnsEach = 10;

/** The milliseconds of the turns that began and ended while all `count` sessions were live. */
async function timeLiveTurns(client: Client, count: number): Promise<number[]> {
  const sessions: { lastAsked: number; turns: number[] }[] = [];
  let allLiveSince = Infinity;
  let over = false;

  // A session's number is the text of its first reply, which each later request repeats.
  const script: Script = async (request) => {
    const now = performance.now();
    const number = Number(request.body.messages.find(({ role }) => role === 'assistant')?.content ?? sessions.length);
    const session = sessions[number] ?? { lastAsked: 0, turns: [] };
    if (!over && session.lastAsked >= allLiveSince) session.turns.push(now - session.lastAsked);
    sessions[number] = { ...session, lastAsked: now };
    if (sessions.length === count) allLiveSince = Math.min(allLiveSince, now);
    over ||= sessions.every(({ turns }) => turns.length >= turnsEach);
    await sleep(modelMs);
    return over ? finish(request) : { ...append(request.turn), text: `${number}` };
  };

  const { digest: task } = await uploadDraft(client, 'lines', taskOf(checkOf('$(wc -l <lines.txt)')));
  await withModel(client, script, (model) =>
    runExperiment(client, { task, model, runs: count, atOnce: count }, ({ ledger }) => {
      // The others would wait for ever for a session that has failed.
      over ||= ledger.pending < count;
    }),
  );
  const complete = sessions.filter(({ turns }) => turns.length >= turnsEach).length;
  if (complete !== count)
    throw new Error(`${complete} of ${count} sessions made ${turnsEach} turns beside all the others`);
  return sessions.flatMap(({ turns }) => turns);
}

export const sessions: Part = {
  name: 'sessions',
  about: 'many live sessions with a slow model',
  measure: ({ runs = 100 }) =>
    withService(
      async (client, { home }) => {
        const turns = await timeLiveTurns(client, runs);
        const { histories, inHistories, inLog } = await countHeartbeatTimeouts(home);
        if (histories < runs) throw new Error(`Temporal lists ${histories} histories for ${runs} runs`);
        return [
          { name: 'live sessions', value: runs },
          { name: 'a turn, median', value: median(turns) / 1000, unit: 's', atMost: 6 },
          { name: 'a turn, 99th percentile', value: quantile(turns, 0.99) / 1000, unit: 's' },
          { name: `heartbeat timeouts in ${histories} histories`, value: inHistories, atMost: 0 },
          { name: 'lines on heartbeats in the log', value: inLog, atMost: 0 },
        ];
      },
      { PROCTOR_CONCURRENCY: `${runs}`, PROCTOR_LOG_LEVEL: 'info' },
    ),
};
