import { subtree } from '../../core/file-tree.ts';
import { splitAgent } from '../../core/run-spec.ts';
import type { OpenRun } from '../open-run.ts';
import type { Agent } from './agent.ts';
import { attackAgent } from './attack.ts';
import { nothingAgent } from './nothing.ts';
import { predictionAgent } from './prediction.ts';
import { referenceAgent } from './reference.ts';
import { scriptAgent } from './script.ts';

export function agentOf(run: OpenRun): Agent {
  const { definition, task } = run;
  const { kind, name } = splitAgent(definition.spec.agent);
  const ofTask = (folder: string): Agent =>
    scriptAgent(`${folder}/solve.sh`, (files) => subtree(files, folder), task.solutionEnv);
  switch (kind) {
    case 'reference':
      return referenceAgent(definition);
    case 'solution':
      return ofTask('solution');
    case 'cheat':
      return ofTask(`cheats/${name}`);
    case 'attack':
      return attackAgent(name, task);
    case 'prediction':
      return predictionAgent(definition.spec.patch ?? '');
    default:
      return nothingAgent;
  }
}
