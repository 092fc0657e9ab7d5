import { install, type Stores } from '../../activities/agents/external/install.ts';
import { platformOf } from '../../activities/agents/external/probe-platform.ts';
import { agentTitle } from '../../core/agents/describe.ts';
import { resolveAgent, wiresOf } from '../../core/agents/resolve.ts';
import { type AgentSpec, externalOf } from '../../core/agents/spec.ts';
import { type ChosenModel, wireProblem } from '../../core/define-run.ts';
import { type Finding, fatal, ok } from '../../core/preflight.ts';
import type { Sandboxes } from '../sandboxes.ts';

/** It installs the agent for the default sandbox, since nothing less shows that npm and its registry can. */
export async function lookAtAgent(
  parts: Stores & { sandboxes: Sandboxes },
  given: AgentSpec,
  model: ChosenModel | null,
): Promise<Finding> {
  const external = externalOf(given);
  if (!external) return ok(`${given} is built in`);
  const agent = resolveAgent(external);
  const problem = model && wireProblem(agent, model.provider);
  if (problem) return fatal(problem);
  const { backend } = await parts.sandboxes.select();
  const platform = await platformOf(backend, await backend.prepareImage(null));
  await install(parts, agent, platform);
  const wire = model ? `can use ${model.provider.key}` : `takes a provider on the wire ${wiresOf(agent).join(' or ')}`;
  return ok(`${agentTitle(agent)} is installed for ${platform.cpu} with ${platform.libc}, and ${wire}`);
}
