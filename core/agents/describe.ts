import { type AgentSpec, agentName } from './spec.ts';

/** Such as `pi 1.10.0`. */
export function agentTitle(agent: AgentSpec): string {
  return typeof agent === 'object' && 'version' in agent ? `${agent.name} ${agent.version}` : agentName(agent);
}

/** What the title leaves out of an external agent's set-up, each thing with its name. */
export function agentFacts(agent: AgentSpec): [name: string, fact: string | undefined][] {
  if (typeof agent === 'string') return [];
  const names = (values: object = {}): string => Object.keys(values).join(', ');
  if ('command' in agent) {
    return [
      ['command', agent.command],
      ['folder', agent.folder],
      ['variables', names(agent.env)],
    ];
  }
  return [
    ['arguments', agent.args?.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word))).join(' ')],
    ['config', names(agent.config)],
    ['variables', names(agent.env)],
  ];
}

export function describeRelaunches({ resumed, restarted }: { resumed: number; restarted: number }): string {
  return [resumed > 0 && `${resumed} from its saved session`, restarted > 0 && `${restarted} anew, on the work so far`]
    .filter(Boolean)
    .join(', ');
}
