import { randomUUID } from 'node:crypto';
import { type ChosenModel, defineRun, type Identity, type RunRequest } from '../core/define-run.ts';
import type { SandboxRequest } from '../core/errands.ts';
import { ConflictError, InputError } from '../core/errors.ts';
import type { StoredEvent } from '../core/events.ts';
import { hashOf } from '../core/fingerprint.ts';
import { newId } from '../core/ids.ts';
import { resolveSpec } from '../core/resolve-spec.ts';
import { type Run, type RunDefinition, runOf, type SandboxChoice } from '../core/run.ts';
import type { ResolvedSpec, RunSpec } from '../core/run-spec.ts';
import { applyEvent, initialStatus } from '../core/run-status.ts';
import type { Task } from '../core/tasks/task.ts';
import { unsupportedOptions } from '../core/unsupported-options.ts';
import { findSubmittedRun, insertRun } from '../db/runs.ts';
import { getTask } from '../db/tasks.ts';
import { chooseModel, requireKey } from './choose-model.ts';
import { requireAgentFolder } from './require-agent-folder.ts';
import type { Services } from './services.ts';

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

export async function chooseModels(
  services: Services,
  spec: ResolvedSpec,
): Promise<Pick<RunRequest, 'model' | 'judge'>> {
  const choose = async (name: string | undefined, options: Pick<RunSpec, 'sampling'>): Promise<ChosenModel | null> => {
    if (name === undefined) return null;
    const chosen = await chooseModel(services, name);
    const unsupported = unsupportedOptions(chosen.provider, options);
    if (unsupported.length > 0) {
      throw new InputError(`run spec: provider "${chosen.provider.key}" cannot honour ${unsupported.join(', ')}`);
    }
    await requireKey(services, chosen);
    return chosen;
  };
  return { model: await choose(spec.model, spec), judge: await choose(spec.judge ? spec.judge.model : undefined, {}) };
}

/** Stores and starts the run that `resolve` gives, unless the same request has come under this key before. */
export async function submitRun(
  services: Services,
  { request, idempotencyKey }: { request: unknown; idempotencyKey: string | null },
  resolve: () => Promise<NewRun>,
): Promise<Run> {
  const requestHash = hashOf(request);
  const earlier = idempotencyKey === null ? undefined : await findSubmittedRun(services.db, idempotencyKey);
  if (earlier?.requestHash === requestHash) return runOf(earlier.definition, earlier.status);
  if (earlier) {
    throw new ConflictError(
      `this Idempotency-Key made run ${earlier.definition.id} from another request; use a new key`,
    );
  }

  const { definition, log = [] } = await resolve();
  if (!(await insertRun(services.db, definition, { idempotencyKey, requestHash }, log))) {
    return submitRun(services, { request, idempotencyKey }, resolve);
  }
  // The run is accepted once it is stored. If Temporal is away, the worker starts the workflow when it is back.
  await services.workflows.start(definition.id).catch(() => {});
  return runOf(definition, log.map(({ event }) => event).reduce(applyEvent, initialStatus));
}

export function newIdentity({ version }: Services): Identity {
  return { id: newId('run'), salt: randomUUID(), proctorVersion: version, now: new Date() };
}
