import { z } from 'zod';
import { InputError, NotFoundError } from '../../core/errors.ts';
import { rewardSchema } from '../../core/induction/rewards.ts';
import { limits } from '../../core/limits.ts';
import { quote, suggest } from '../../core/parse.ts';
import { showControls } from '../../core/render/controls.ts';
import { studyOf } from '../../core/studies/studies.ts';
import { cellsOfRound } from '../../db/cells.ts';
import type { Database } from '../../db/database.ts';
import { getExperiment } from '../../db/experiments.ts';
import { readGroups } from '../../db/groups.ts';

export const groupsQuerySchema = z.strictObject({
  arm: z.string().optional(),
  round: z.int().nonnegative().max(limits.experimentRounds).optional(),
  reward: rewardSchema.optional().describe("By default each arm's own, or else verified"),
});

/** Refuses before the first line, since a stream that has begun cannot. */
export async function exportGroups(
  db: Database,
  idOrName: string,
  { arm, round, reward }: z.infer<typeof groupsQuerySchema>,
): Promise<AsyncIterable<string>> {
  const experiment = await getExperiment(db, idOrName);
  const { id, design } = experiment;
  if (!design.study || !studyOf(design.study).groupOf)
    throw new InputError(`experiment ${id} has no groups; only a support study makes them`);
  const names = design.arms.map(({ name }) => name);
  if (arm !== undefined && !names.includes(arm))
    throw new NotFoundError(`experiment ${id} has no arm ${quote(arm)}; ${suggest(arm, names)}`);
  const cells = await cellsOfRound(db, id, { arm, round });
  if (cells.length === 0)
    throw new NotFoundError(`experiment ${id} plans no round ${round}${arm ? ' of that arm' : ''}`);
  return (async function* () {
    for await (const group of readGroups(db, experiment, cells, reward))
      yield `${showControls(JSON.stringify(group))}\n`;
  })();
}
