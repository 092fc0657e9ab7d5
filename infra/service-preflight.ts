import type { Connection } from '@temporalio/client';
import { sql } from 'drizzle-orm';
import type { Toolkit } from '../activities/agents/toolkit.ts';
import { probeContextWindow, probeToolCall } from '../activities/models/probe-model.ts';
import type { ProviderSlots } from '../activities/models/provider-slots.ts';
import type { Services } from '../api/services.ts';
import type { ChosenModel } from '../core/define-run.ts';
import { ok, type PreflightCheck, preflightOf } from '../core/preflight.ts';
import type { Database } from '../db/database.ts';
import type { ProviderRegistry } from '../db/providers.ts';
import { lookAtAgent } from './agent-preflight.ts';
import type { Postgres } from './postgres.ts';
import { check, lookAtDisk, lookAtSandbox } from './preflight.ts';
import type { Sandboxes } from './sandboxes.ts';
import { lookAtTask } from './task-preflight.ts';
import type { Temporal } from './temporal.ts';

interface Parts {
  db: Database;
  connection: Connection;
  postgres: Postgres;
  temporal: Temporal;
  sandboxes: Sandboxes;
  providers: ProviderRegistry;
  slots: ProviderSlots;
  toolkit: Toolkit;
  home: string;
  concurrency: number;
}

/** The checks as a running service sees them, each by a real request. */
export function servicePreflight(parts: Parts): Services['preflight'] {
  const { db, connection, postgres, temporal, sandboxes, home } = parts;
  const where = ({ embedded }: { embedded: boolean }): string => (embedded ? 'embedded' : 'external');

  return async ({ model, agent, task }, signal) => {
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
      check('sandbox', () => lookAtSandbox(sandboxes)),
      check('disk', () => lookAtDisk(home)),
      ...(task ? [check('task', () => lookAtTask(sandboxes, task, parts.concurrency))] : []),
      ...(agent ? [check('agent', () => lookAtAgent(parts, agent, model))] : []),
    ]);
    return preflightOf([...checks, ...(model ? await checkModel(parts, model, signal) : [])]);
  };
}

async function checkModel(
  { providers, slots }: Parts,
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
