import { type Secret, secretsOf } from '../../core/results/secrets.ts';
import type { HostVariables } from '../../core/tasks/host-variables.ts';
import type { Task } from '../../core/tasks/task.ts';
import type { Database } from '../../db/database.ts';
import type { ProviderRegistry } from '../../db/providers.ts';

export interface ResultsContext {
  db: Database;
  providers: ProviderRegistry;
  hostVariables: HostVariables;
  snapshotsFolder: string;
}

export async function knownSecrets({ providers, hostVariables }: ResultsContext, task: Task): Promise<Secret[]> {
  const apiKeys = (await providers.list()).flatMap(({ provider, apiKey }) =>
    apiKey ? { name: provider.key, value: apiKey } : [],
  );
  return secretsOf(task, hostVariables, apiKeys);
}
