import { stringify as toToml } from 'smol-toml';
import type { Script } from '../../infra/scripted-model.ts';
import { hostile } from './browser.ts';
import { taskOf } from './experiments.ts';
import { bash, fileCheck, finish } from './scripts.ts';
import type { TestService } from './service.ts';

/** All of `hostile` that a name may hold. */
export const hostileName = hostile.replace('\u001b[31m', '');
export const hostileNameShown = hostileName.replace('\u202e', '\\u202e');

export const taskNames = ['cart-totals', 'csv-import', 'date-ranges', 'rate-limiter', 'retry-queue', hostileName];

/** Stores a task for each of `taskNames`, numbered from 1. The file `built` earns a quarter, and `solved` the rest. */
export async function storeNamedTasks(service: TestService) {
  const checks = [fileCheck('built'), { ...fileCheck('solved'), weight: 3, category: 'functional' }];
  for (const [index, name] of taskNames.entries()) {
    const files = {
      'task.toml': toToml({ task: { name }, proctor: { checks } }),
      'instruction.md': `Task ${index + 1}.`,
    };
    await service.upload(service.folder(`named-${index}`, files));
  }
}

/** Makes the files that `filesFor` names for a task's number, in one turn. */
export function makes(filesFor: (task: number) => string): Script {
  return (request) => {
    const task = taskOf(request);
    const command = `for file in ${filesFor(task)}; do echo "work on task ${task}" > $file; done`;
    return { calls: [...bash(command).calls, ...finish().calls], usage: { input: 40_000 + 3000 * task, output: 2000 } };
  };
}

/** A scripted model under a provider of its own name, at `price` dollars for a million input tokens. */
export async function pricedModel(service: TestService, key: string, price: number, script: Script) {
  await service.model(script, { key });
  await service.client.model(`${key}/coder`, { prices: { input: price, output: 4 * price } });
  return `${key}/coder`;
}
