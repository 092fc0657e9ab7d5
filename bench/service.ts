import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '../api/client.ts';
import { connect, findService, stopService } from '../cli/connect.ts';
import { type Config, loadConfig } from '../infra/config.ts';
import { type Script, type ScriptedModel, serveScriptedModel } from '../infra/scripted-model.ts';

type Settings = Record<string, string>;

export async function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'proctor-bench-'));
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** A new data folder for the embedded service, on Docker. Meanwhile, the commands of this process use it too. */
export function withHome<T>(use: (config: Config) => Promise<T>, settings: Settings = {}): Promise<T> {
  return withFolder(async (home) => {
    const before = process.env;
    const embedded = { PROCTOR_URL: '', PROCTOR_DATABASE_URL: '', TEMPORAL_ADDRESS: '' };
    const own = { PROCTOR_HOME: home, PROCTOR_PORT: '0', PROCTOR_SANDBOX: 'docker' };
    process.env = { ...before, ...embedded, ...own, ...settings };
    const config = loadConfig();
    try {
      return await use(config);
    } finally {
      process.env = before;
      await stopAnyService(config);
    }
  });
}

export async function stopAnyService(config: Config): Promise<void> {
  const client = await findService(config);
  if (client) await stopService(client, config);
}

export function withService<T>(use: (client: Client, config: Config) => Promise<T>, settings?: Settings): Promise<T> {
  return withHome(async (config) => use(await connect(config), config), settings);
}

/** Registers a scripted model, and gives its name for a spec. */
export async function addModel(client: Client, baseUrl: string): Promise<string> {
  const { key } = await client.addProvider({ key: `scripted-${randomUUID().slice(0, 8)}`, baseUrl, scripted: true });
  return `${key}/scripted`;
}

export async function withModel<T>(
  client: Client,
  script: Script,
  use: (name: string, model: ScriptedModel) => Promise<T>,
): Promise<T> {
  const model = await serveScriptedModel(script);
  try {
    return await use(await addModel(client, model.baseUrl), model);
  } finally {
    await model.close();
  }
}
