import type { Cell } from '../core/experiments/cell.ts';
import { armNamed } from '../core/experiments/rounds.ts';
import type { ExperimentRecord } from '../core/experiments/status.ts';
import type { Reward } from '../core/induction/rewards.ts';
import { studyOf } from '../core/studies/studies.ts';
import type { Database } from './database.ts';
import { RunLog } from './run-log.ts';
import { getRun } from './runs.ts';

/** What a trainer is given of each scored cell. Replies are large, so they stay in the runs' logs until they are asked for. */
export async function* readGroups(
  db: Database,
  { id, design }: ExperimentRecord,
  cells: readonly Cell[],
  asked?: Reward,
): AsyncGenerator<object> {
  const { study, seed } = design;
  for (const { arm, round, repeat, standing, runs } of cells) {
    const run = runs.at(-1);
    if (!study || !run || standing !== 'scored') continue;
    const reward = asked ?? armNamed(design, arm).spec.reward ?? 'verified';
    const { definition } = await getRun(db, run);
    const events = await RunLog.readEvents(db, run);
    const group = studyOf(study).groupOf?.({ definition, events }, { reward, seed });
    const place = { experiment: id, arm, round, task: definition.task.name, repeat, run };
    if (group) yield { ...place, model: definition.spec.model, reward, ...group };
  }
}
