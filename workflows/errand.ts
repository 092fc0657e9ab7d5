import type { Errands } from '../core/errands.ts';
import { anywhere, on } from './activities.ts';

/** Has one worker, or else any, answer a question of the API's. */
export function errand(name: keyof Errands, input: never, worker?: string): Promise<unknown> {
  return (worker ? on(worker, { scheduleToStartTimeout: '1 minute' }) : anywhere())[name](input);
}
