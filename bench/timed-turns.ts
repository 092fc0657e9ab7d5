import { join } from 'node:path';
import { packageRoot } from '../activities/package-root.ts';
import type { Client } from '../api/client.ts';
import { uploadFolder } from '../cli/upload.ts';
import type { Script } from '../infra/scripted-model.ts';
import { withModel } from './service.ts';
import { finish } from './work.ts';

/** Changes one file, so that every turn has a snapshot to take and store. */
export const command = 'echo line >> changed.txt';

export interface TimedTurn {
  ms: number;
  judged: boolean;
}

/** A checkpoint is a model call of its own, so the turns that have one are reported apart. */
export function timesOf(run: TimedTurn[], judged = false): number[] {
  return run.filter((turn) => turn.judged === judged).map(({ ms }) => ms);
}

/**
 * Runs `turns` turns through the whole service, and gives the milliseconds from each request that the model received
 * to the next. That is all of a turn: the activity, the command, the snapshot and both commits. It is the
 * default spec, so some turns are `judged`, and include a checkpoint.
 */
export function timeTurns(
  client: Client,
  turns: number,
  task?: string,
): Promise<{ turns: TimedTurn[]; image: string }> {
  const arrivals: number[] = [];
  const judged = new Set<number>();
  const script: Script = (request) => {
    if (!request.body.tools) {
      judged.add(arrivals.length - 1);
      return { text: 'ON TRACK' };
    }
    arrivals.push(performance.now());
    return request.turn <= turns ? { calls: [{ name: 'bash', input: { command } }] } : finish(request);
  };
  return withModel(client, script, async (model) => {
    const { id } = await client.submit({
      task: task ?? (await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger'))).digest,
      model,
      budget: { turns: turns + 1, seconds: 3600 },
    });
    for await (const _ of client.stream(id));

    const { provenance, error } = await client.run(id);
    const lines = (await client.diff(id)).toString().match(/^\+line$/gm)?.length ?? 0;
    if (lines !== turns || !provenance.imageId)
      throw new Error(`the run stored ${lines} of ${turns} changes. ${error?.message ?? ''}`);
    return {
      turns: arrivals
        .slice(1)
        .map((time, index) => ({ ms: time - (arrivals[index] ?? time), judged: judged.has(index) })),
      image: provenance.imageId,
    };
  });
}
