import { sandboxDefaults } from '../../activities/sandbox/backend.ts';
import type { Finding } from '../../core/preflight.ts';
import type { Task } from '../../core/tasks/task.ts';
import { environmentsOf } from '../../core/tasks/task-needs.ts';
import type { Sandboxes } from '../sandboxes.ts';

/** Whether an agent that costs money could run the task here, and have the memory that the task allows it. */
export async function lookAtTask(sandboxes: Sandboxes, task: Task, concurrency: number): Promise<Finding> {
  const { backend } = await sandboxes.choose(task, { agent: 'reference' });
  const needsMb = Math.max(...environmentsOf(task).map(({ memoryMb }) => memoryMb ?? sandboxDefaults.memoryMb));
  return memoryFinding({ hasMb: await (await sandboxes.backend(backend)).memoryMb(), needsMb, concurrency });
}

/** A build that the kernel kills for another run's sake would be scored as the agent's failure. */
export function memoryFinding({
  hasMb,
  needsMb,
  concurrency,
}: Record<'hasMb' | 'needsMb' | 'concurrency', number>): Finding {
  const gib = (mb: number): string => `${(mb / 1024).toFixed(1)} GiB`;
  const fitting = Math.floor(hasMb / needsMb);
  const detail = `a run may take ${gib(needsMb)} of memory, and there is ${gib(hasMb)}`;
  if (fitting >= concurrency) return { status: 'ok', detail, remedy: null };
  if (fitting === 0) return { status: 'fatal', detail, remedy: `give Docker, or its VM, more than ${gib(needsMb)}` };
  const remedy = `run no more than ${fitting} at once, with PROCTOR_CONCURRENCY=${fitting}`;
  return { status: 'degraded', detail: `${detail}, which is too little for ${concurrency} runs`, remedy };
}
