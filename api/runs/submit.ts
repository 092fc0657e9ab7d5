import { ConflictError } from '../../core/errors.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { type Run, runOf } from '../../core/run.ts';
import { applyEvent, initialStatus } from '../../core/run-status.ts';
import { findSubmittedRun, insertRun } from '../../db/runs.ts';
import type { Services } from '../services.ts';
import type { NewRun } from './resolve.ts';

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
