import { scriptFolderOf, usesModel } from '../../core/run-spec.ts';
import type { OpenRun } from '../open-run.ts';
import type { Agent } from './agent.ts';
import { nothingAgent } from './nothing.ts';
import { referenceAgent } from './reference.ts';
import { scriptAgent } from './script.ts';

export function agentOf({ definition, task }: OpenRun): Agent {
  const scriptFolder = scriptFolderOf(definition.spec.agent);
  if (scriptFolder) return scriptAgent(scriptFolder, task.solutionEnv);
  return usesModel(definition.spec.agent) ? referenceAgent(definition) : nothingAgent;
}
