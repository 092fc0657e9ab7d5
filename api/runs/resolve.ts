import { randomUUID } from 'node:crypto';
import { defineRun, type Identity } from '../../core/define-run.ts';
import type { SandboxRequest } from '../../core/errands.ts';
import { InputError } from '../../core/errors.ts';
import type { StoredEvent } from '../../core/events.ts';
import { newId } from '../../core/ids.ts';
import { resolveSpec } from '../../core/resolve-spec.ts';
import type { RunDefinition, SandboxChoice } from '../../core/run.ts';
import type { RunSpec } from '../../core/run-spec.ts';
import type { Task } from '../../core/tasks/task.ts';
import { getTask } from '../../db/tasks.ts';
import { chooseModels } from '../choose-model.ts';
import { requireAgentFolder } from '../require-agent-folder.ts';
import type { Services } from '../services.ts';

export interface NewRun {
  definition: RunDefinition;
  /** What a run with a parent begins with. */
  log?: StoredEvent[];
}

/** Everything that can be refused is refused here, before anything is stored or spent. */
export async function resolveRun(services: Services, given: RunSpec): Promise<NewRun> {
  const task = await getTask(services.db, given.task);
  if (given.agent === 'harvester')
    throw new InputError("run spec: agent: the harvester reads another run; set a memory study's harvest");
  const spec = resolveSpec(given, task);
  await requireAgentFolder(services, spec.agent);
  const models = await chooseModels(services, spec);
  const sandbox = await chooseSandbox(services, task, { agent: spec.agent });
  return { definition: defineRun({ ...newIdentity(services), spec, task, ...models, sandbox }) };
}

export async function chooseSandbox(services: Services, task: Task, request: SandboxRequest): Promise<SandboxChoice> {
  const [choice] = await services.chooseSandboxes([task], request);
  return choice as SandboxChoice;
}

export function newIdentity({ version }: Services): Identity {
  return { id: newId('run'), salt: randomUUID(), proctorVersion: version, now: new Date() };
}
