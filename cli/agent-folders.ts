import { dirname, resolve } from 'node:path';
import { readAgentArchive } from '../activities/agents/read-agent-archive.ts';
import { packAgentFolder } from '../activities/tasks/pack-folder.ts';
import type { Client } from '../api/client.ts';
import { type AgentFolder, digestPattern } from '../core/agents/folder.ts';
import { NotFoundError } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';

/** The folders that a spec or an experiment gives by path. They are packed as it is read, and sent only later. */
export class AgentFolders {
  readonly #packed = new Map<string, { folder: AgentFolder; archive: Buffer }>();

  get digests(): string[] {
    return [...this.#packed.values()].map(({ folder }) => folder.digest);
  }

  async add(path: string): Promise<AgentFolder> {
    const known = this.#packed.get(resolve(path));
    if (known) return known.folder;
    const archive = await packAgentFolder(path);
    const { folder } = await readAgentArchive(archive, path);
    this.#packed.set(resolve(path), { folder, archive });
    return folder;
  }

  /** Puts each folder's digest in the place of its path. */
  async freeze(tree: JsonObject): Promise<void> {
    for (const agent of agentsWithPaths(tree)) agent.folder = (await this.add(agent.folder)).digest;
  }

  /** Sends those that the service lacks. */
  async upload(client: Client): Promise<void> {
    for (const { folder, archive } of this.#packed.values()) {
      await client
        .agentFolder(folder.digest)
        .catch((error) => (error instanceof NotFoundError ? client.uploadAgentFolder(archive) : Promise.reject(error)));
    }
  }
}

/** A path in a file is relative to that file. Call this before flags are laid over it, since theirs are not. */
export function anchorFolders(tree: JsonObject, file: string): JsonObject {
  for (const agent of agentsWithPaths(tree)) agent.folder = resolve(dirname(file), agent.folder);
  return tree;
}

/** In a run spec or an experiment that has not been checked yet. Each comes once, though YAML's aliases repeat it. */
function agentsWithPaths(tree: JsonObject): Set<{ folder: string }> {
  const specs = [tree, tree.defaults, ...Object.values(isObject(tree.arms) ? tree.arms : {})].filter(isObject);
  const agents = [...specs.map(({ agent }) => agent), ...(Array.isArray(tree.agents) ? tree.agents : [])];
  const hasPath = (agent: unknown): agent is { folder: string } =>
    isObject(agent) && typeof agent.folder === 'string' && agent.folder !== '' && !digestPattern.test(agent.folder);
  return new Set(agents.filter(hasPath));
}
