import { externalOf } from '../../core/agents/spec.ts';
import { done, hold, type Step } from '../../core/steps.ts';
import { environmentsOf } from '../../core/tasks/task-needs.ts';
import { mountsFor } from '../agents/external/install.ts';
import type { StepContext } from '../context.ts';
import { mayWork } from '../places.ts';
import { removeSandboxes } from '../run-sandboxes.ts';
import { setUpOf } from './setup.ts';
import { siteOf } from './site.ts';

/** Builds or pulls every image of the task, runs its setup and installs the agent, so that none of that can fail after a model call. */
export async function prepare(context: StepContext): Promise<Step<null>> {
  const { log, task, definition } = context.run;
  if (log.has('prepared') || log.status.error) return done(null);
  if (!(await mayWork(context))) return hold;

  if (log.status.restarts > 0) await removeSandboxes(context);
  for (const environment of environmentsOf(task)) await siteOf(context, environment);
  const { image, spec } = await siteOf(context, task.environment);
  const setup = (await setUpOf(context))?.report ?? null;
  const external = externalOf(definition.spec.agent);
  if (external && definition.parent?.kind !== 'regrade') await mountsFor(context, external);
  if (definition.spec.memory && definition.parent?.kind !== 'regrade')
    await log.append([{ type: 'recalled', text: task.delivered }], { key: 'recalled' });
  const images = { image: image?.name ?? null, imageId: image?.id ?? null };
  await log.append([{ type: 'prepared', ...images, workdir: spec.workdir, setup }], { key: 'prepared' });
  return done(null);
}
