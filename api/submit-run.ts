import { randomInt } from 'node:crypto';
import { checkAgent, defineRun } from '../core/define-run.ts';
import { ConflictError, InputError } from '../core/errors.ts';
import { hashOf } from '../core/fingerprint.ts';
import { type Run, type RunDefinition, runOf } from '../core/run.ts';
import type { RunSpec } from '../core/run-spec.ts';
import { initialStatus } from '../core/run-status.ts';
import { unsupportedOptions } from '../core/unsupported-options.ts';
import { findSubmittedRun, insertRun } from '../db/runs.ts';
import { getTask } from '../db/tasks.ts';
import { chooseModel, requireKey } from './choose-model.ts';
import type { Services } from './services.ts';

/** Everything that can be refused is refused here, before anything is stored or spent. */
export async function resolveRun(services: Services, spec: RunSpec): Promise<RunDefinition> {
  const task = await getTask(services.db, spec.task);
  checkAgent(spec, task);
  const model = spec.model === undefined ? null : await chooseModel(services, spec.model);
  if (model) {
    const unsupported = unsupportedOptions(model.provider, spec);
    if (unsupported.length > 0) {
      throw new InputError(`run spec: provider "${model.provider.key}" cannot honour ${unsupported.join(', ')}`);
    }
    await requireKey(services, model);
  }
  const sandbox = await services.chooseSandbox(task);
  return defineRun({ id: newRunId(), spec, task, model, sandbox, proctorVersion: services.version, now: new Date() });
}

export async function submitRun(services: Services, spec: RunSpec, idempotencyKey: string | null): Promise<Run> {
  const requestHash = hashOf(spec);
  const earlier = idempotencyKey === null ? undefined : await findSubmittedRun(services.db, idempotencyKey);
  if (earlier?.requestHash === requestHash) return runOf(earlier.definition, earlier.status);
  if (earlier) {
    throw new ConflictError(`this Idempotency-Key made run ${earlier.definition.id} from another spec; use a new key`);
  }

  const definition = await resolveRun(services, spec);
  if (!(await insertRun(services.db, definition, { idempotencyKey, requestHash }))) {
    return submitRun(services, spec, idempotencyKey);
  }
  // The run is accepted once it is stored. If Temporal is away, the worker starts the workflow when it is back.
  await services.workflows.start(definition.id).catch(() => {});
  return runOf(definition, initialStatus);
}

/** 60 random bits, in letters that are hard to mistake for each other. */
function newRunId(): string {
  const alphabet = '0123456789abcdefghjkmnpqrstvwxyz';
  return `run-${Array.from({ length: 12 }, () => alphabet[randomInt(alphabet.length)]).join('')}`;
}
