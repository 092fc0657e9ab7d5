import type { Client } from '../../api/client.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import type { Run } from '../../core/run.ts';
import type { Prediction } from '../../core/swe-bench/prediction.ts';
import { type Resolution, resolutionOf } from '../../core/swe-bench/resolution.ts';
import type { Task } from '../../core/tasks/task.ts';
import { Follower } from '../follow.ts';
import { note, oneLine } from '../output.ts';
import { refuseOtherBackend } from '../same-backend.ts';
import { findTask } from '../upload.ts';

/** By name, which is the instance id. A task that is given twice counts once. */
export async function findInstances(client: Client, foldersOrNames: string[]): Promise<Map<string, Task>> {
  const tasks = new Map<string, Task>();
  for (const given of foldersOrNames) {
    const task = await findTask(client, given);
    if ((tasks.get(task.name) ?? task).digest !== task.digest) {
      throw new InputError(`${given}: another of the tasks is also named ${quote(task.name)}; give only one of them`);
    }
    tasks.set(task.name, task);
  }
  return tasks;
}

/** Starts a task's run, if it needs one. A task whose image cannot be had must not stop the hundreds after it. */
export async function startGrading(
  client: Client,
  task: Task,
  prediction: Prediction | undefined,
  { again = false }: { again?: boolean },
): Promise<Resolution> {
  const without = { instanceId: task.name, run: null };
  if (!prediction) return { ...without, outcome: 'missing', detail: 'the file has no prediction for this task' };
  const { model_name_or_path: model, model_patch: patch } = prediction;
  if (patch.trim() === '') return { ...without, outcome: 'empty', detail: 'the patch is empty' };
  const spec = { task: task.digest, agent: `prediction:${model}`, patch };
  const planned = await client.submit(spec, { dryRun: true }).catch(messageOf);
  if (typeof planned === 'string') return { ...without, outcome: 'errored', detail: planned };
  refuseOtherBackend(planned.provenance.backend);
  const earlier = again ? undefined : await earlierRun(client, planned);
  return resolutionOf(earlier ?? (await client.submit(spec)));
}

/** A run of the same patch, task, image and oracle, so that the same command picks up where it was stopped. */
async function earlierRun(client: Client, planned: Run): Promise<Run | undefined> {
  // The id of a task's own image is not known until a run has it, so its name in the task has to do.
  const { imageId } = planned.provenance;
  const identity = ({ key, spec, provenance }: Run): string =>
    JSON.stringify([key, spec.patch, imageId && provenance.imageId, provenance.oracleVersion]);
  const { items } = await client.runs({ task: planned.task.digest });
  return items.find((run) => identity(run) === identity(planned) && resolutionOf(run).outcome !== 'errored');
}

/** Follows one run at a time, as there may be thousands. */
export async function awaitGrading(client: Client, started: Resolution[]): Promise<Resolution[]> {
  const follower = new Follower(client);
  const ended: Resolution[] = [];
  for (let resolution of started) {
    const { run, outcome, instanceId } = resolution;
    if (run && outcome === 'pending') {
      for await (const { type } of follower.events(run)) {
        if (type === 'paused') note(`${run} is paused; go on with: proctor resume ${run}`);
      }
      resolution = resolutionOf(await follower.client.run(run));
      note(`${ended.length + 1}/${started.length} ${oneLine(instanceId)}: ${resolution.outcome}`);
    }
    ended.push(resolution);
  }
  return ended;
}
