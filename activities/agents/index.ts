import { splitAgent } from '../../core/agents/spec.ts';
import { subtree } from '../../core/file-tree.ts';
import type { Assignment } from '../../core/harness/assignment.ts';
import type { TaskStep } from '../../core/tasks/environment.ts';
import type { Task } from '../../core/tasks/task.ts';
import { stepOf } from '../../core/tasks/task-steps.ts';
import type { OpenRun } from '../open-run.ts';
import type { Filling } from '../open-sandbox.ts';
import type { Agent } from './agent.ts';
import { attackAgent } from './attack.ts';
import { harvesterAgent } from './harvester.ts';
import { nothingAgent } from './nothing.ts';
import { predictionAgent } from './prediction.ts';
import { referenceAgent } from './reference.ts';
import { sampleAgent } from './sample.ts';
import { scriptAgent } from './script.ts';

export function agentOf(run: OpenRun, assignment: Assignment): Agent {
  const { definition, task } = run;
  const { kind, name } = splitAgent(definition.spec.agent);
  switch (kind) {
    case 'reference':
    case 'reviewer':
      return referenceAgent(definition);
    case 'harvester':
      return harvesterAgent;
    case 'sample':
      return sampleAgent(definition);
    case 'solution':
      return solutionAgent(task, stepOf(task, assignment));
    case 'cheat':
      return scriptAgent(`cheats/${name}/solve.sh`, (files) => subtree(files, `cheats/${name}`), task.solutionEnv);
    case 'attack':
      return attackAgent(name, task);
    case 'prediction':
      return predictionAgent(definition.spec.patch ?? '');
    default:
      return nothingAgent;
  }
}

/** A step with no solution of its own gets the task's. */
function solutionAgent({ solutionEnv }: Task, step: TaskStep | undefined): Agent {
  const filling: Filling = (files) => {
    const own = step ? subtree(files, `steps/${step.name}/solution`) : [];
    return own.length > 0 ? own : subtree(files, 'solution');
  };
  return scriptAgent('solution/solve.sh', filling, solutionEnv);
}
