import { clis } from '../../../core/agents/clis.ts';
import { type Platform, places, runtimePackage } from '../../../core/agents/platform.ts';
import type { ExternalAgent } from '../../../core/agents/spec.ts';
import { getAgentFiles } from '../../../db/agent-folders.ts';
import { withDeadline } from '../../awake-clock.ts';
import type { Dependencies, StepContext } from '../../context.ts';
import { siteOf } from '../../environment/site.ts';
import type { Purpose } from '../../open-sandbox.ts';
import type { Mount } from '../../sandbox/backend.ts';
import { platformOf } from './probe-platform.ts';
import type { Tool } from './toolkit.ts';

/** What an external agent's sandbox needs beside the workspace. */
export function needsOf(agent: ExternalAgent): Pick<Purpose, 'folders' | 'env' | 'mounts'> {
  return { folders: { [places.home]: null }, env: {}, mounts: (context) => mountsFor(context, agent) };
}

export async function platformFor(context: StepContext): Promise<Platform> {
  const { task, definition } = context.run;
  const { image } = await siteOf(context, task.environment);
  return platformOf(await context.backend(definition.provenance.backend), image, task);
}

/** The relay, its runtime and the agent itself, each installed if this is its first use. */
export function mountsFor(context: StepContext, agent: ExternalAgent): Promise<Mount[]> {
  const deadline = { ms: Number.POSITIVE_INFINITY, what: 'installing the agent', signal: context.signal };
  return withDeadline(deadline, async () => install(context, agent, await platformFor(context)));
}

export type Stores = Pick<Dependencies, 'db' | 'toolkit'>;

export async function install(stores: Stores, agent: ExternalAgent, platform: Platform): Promise<Mount[]> {
  const { toolkit } = stores;
  const own = await programOf(stores, agent, platform);
  return [
    { ...(await toolkit.npmPackage(runtimePackage(platform), platform)), target: places.runtime },
    { ...(await toolkit.relay()), target: places.relay },
    ...(own ? [{ ...own, target: places.agent }] : []),
  ];
}

async function programOf({ db, toolkit }: Stores, agent: ExternalAgent, platform: Platform): Promise<Tool | null> {
  if ('command' in agent) {
    const { folder } = agent;
    return folder ? toolkit.files(folder, () => getAgentFiles(db, folder)) : null;
  }
  const cli = clis[agent.name];
  return toolkit.npmPackage(cli.packageFor(agent.version ?? cli.version, platform), platform);
}
