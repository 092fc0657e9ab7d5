import type { Task } from '../../core/task.ts';
import type { Agent } from './agent.ts';

export function attackAgent(name: string, _task: Task): Agent {
  throw new Error(`there is no attack ${name}`);
}
