import { sql } from 'drizzle-orm';
import { probeContextWindow } from '../../activities/models/probe-context-window.ts';
import { probeToolCall } from '../../activities/models/probe-tool-call.ts';
import type { Services } from '../../api/services.ts';
import type { ChosenModel } from '../../core/define-run.ts';
import type { Machine } from '../../core/errands.ts';
import { ok, type PreflightCheck, preflightOf } from '../../core/preflight.ts';
import type { Shared } from '../shared.ts';
import { check } from './checks.ts';

/** The checks as a running service sees them, each by a real request. */
export function servicePreflight(shared: Shared, machine: Machine): Services['preflight'] {
  const { db, connection, postgres, temporal } = shared;
  const where = ({ embedded }: { embedded: boolean }): string => (embedded ? 'embedded' : 'external');

  return async (subjects, signal) => {
    const { model } = subjects;
    const checks = await Promise.all([
      check('temporal', async () => {
        const info = await connection.withDeadline(Date.now() + 10_000, () =>
          connection.workflowService.getSystemInfo({}),
        );
        return ok(`${where(temporal)} server ${info.serverVersion} at ${temporal.address}`);
      }),
      check('database', async () => {
        const { rows } = await db.execute<{ server_version: string }>(sql`show server_version`);
        return ok(`${where(postgres)} Postgres ${rows[0]?.server_version}`);
      }),
      machine.inspect(subjects),
    ]);
    return preflightOf([...checks.flat(), ...(model ? await checkModel(shared, model, signal) : [])]);
  };
}

async function checkModel(
  { providers, slots }: Shared,
  chosen: ChosenModel,
  signal: AbortSignal,
): Promise<PreflightCheck[]> {
  const { provider, model, settings } = chosen;
  const endpoint = { provider, model, apiKey: (await providers.get(provider.key)).apiKey };
  const checks = await slots.use(provider, { signal }, async () => {
    const toolCall = await check('model', () => probeToolCall(endpoint, signal));
    if (toolCall.status === 'fatal') return [toolCall];
    return [toolCall, await check('context', () => probeContextWindow(endpoint, settings.contextWindow, signal))];
  });
  return checks ?? [];
}
