import { join } from 'node:path';
import type { Client } from '../api/client.ts';
import { uploadFolder } from '../cli/upload.ts';
import { packageRoot } from '../infra/package-root.ts';
import { serveScriptedModel } from '../infra/scripted-model.ts';

/** Changes one file, so that every turn has a snapshot to take and store. */
export const command = 'echo line >> changed.txt';

export interface TimedTurn {
  ms: number;
  judged: boolean;
}

/**
 * Runs `turns` turns through the whole service, and gives the milliseconds from each request that the model received
 * to the next. That is all of a turn: the activity, the command, the snapshot and both commits. It is the
 * default spec, so some turns are `judged`, and include a checkpoint.
 */
export async function timeTurns(client: Client, turns: number): Promise<{ turns: TimedTurn[]; image: string }> {
  const arrivals: number[] = [];
  const judged = new Set<number>();
  const model = await serveScriptedModel(({ turn, body }) => {
    if (!body.tools) {
      judged.add(arrivals.length - 1);
      return { text: 'ON TRACK' };
    }
    arrivals.push(performance.now());
    const finish = { name: 'finish', input: { status: 'done', summary: '' } };
    return { calls: [turn <= turns ? { name: 'bash', input: { command } } : finish] };
  });
  try {
    const { key } = await client.addProvider({ key: `scripted-${model.port}`, baseUrl: model.baseUrl, scripted: true });
    const { digest } = await uploadFolder(client, join(packageRoot, 'fixtures/tasks/ledger'));
    const { id } = await client.submit({
      task: digest,
      model: `${key}/scripted`,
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
  } finally {
    await model.close();
  }
}
