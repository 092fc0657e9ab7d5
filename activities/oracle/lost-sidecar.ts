import type { CheckDefinition } from '../../core/checks/check-definition.ts';
import { mainService } from '../../core/compose/harbor.ts';
import type { HeldSandbox } from '../held-sandbox.ts';
import type { Verdict } from './grader.ts';

/** A check that relies on the task's sidecars says nothing of the submission once one of them is gone. */
export async function unlessSidecarIsLost(
  { backend, spec }: HeldSandbox,
  check: CheckDefinition,
  verdict: Verdict,
): Promise<Omit<Verdict, 'status'> & { status: Verdict['status'] | 'INFRA' }> {
  if (verdict.status !== 'FAIL' || !check.needsDocker) return verdict;
  const needs = Object.entries(spec.stack?.services.get(mainService)?.depends_on ?? {});
  for (const [service, { condition }] of needs) {
    if (condition !== 'service_completed_successfully' && (await backend.hasLostService(spec.name, service)))
      return { status: 'INFRA', detail: `the task's service ${service} is no longer running`, output: verdict.output };
  }
  return verdict;
}
