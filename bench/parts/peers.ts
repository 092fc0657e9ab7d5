import { join } from 'node:path';
import { connect } from '../../cli/connect.ts';
import { note } from '../../cli/output.ts';
import { messageOf } from '../../core/errors.ts';
import type { Config } from '../../infra/config.ts';
import type { Cost } from '../cost.ts';
import type { Figure, Part } from '../part.ts';
import { installPeer, type PeerCommand, versions } from '../peers/environment.ts';
import { harbor } from '../peers/harbor.ts';
import type { Harness } from '../peers/harness.ts';
import { inspect } from '../peers/inspect.ts';
import { proctor } from '../peers/proctor.ts';
import { timeHarness } from '../peers/trial.ts';
import { stopAnyService, withFolder, withHome } from '../service.ts';
import { timeTurns } from '../timed-turns.ts';
import { runsAtOnce } from '../work.ts';

const labels = {
  proctor: 'Proctor',
  harbor: `Harbor ${versions.harbor}`,
  inspect: `Inspect ${versions.inspect}`,
  'inspect-checkpoints': `Inspect ${versions.inspect} with checkpoints`,
};
type Step = keyof typeof labels;
const steps = Object.keys(labels) as Step[];

/** A peer is installed when it is first wanted. */
function harnessesIn(folder: string): Record<Step, () => Promise<Harness>> {
  let installed: Promise<PeerCommand> | undefined;
  const inspectCommand = (): Promise<PeerCommand> => (installed ??= installPeer(join(folder, 'inspect'), 'inspect'));
  return {
    proctor: async () => proctor,
    harbor: async () => harbor(await installPeer(join(folder, 'harbor'), 'harbor')),
    inspect: async () => inspect(await inspectCommand(), { checkpoints: false }),
    'inspect-checkpoints': async () => inspect(await inspectCommand(), { checkpoints: true }),
  };
}

/** The id of the image that Proctor's sandboxes get. */
async function findImage(config: Config): Promise<string> {
  const { image } = await timeTurns(await connect(config), 1);
  await stopAnyService(config);
  return image;
}

export function figuresOf(costs: Map<Step, Cost>): Figure[] {
  const figures = [...costs].flatMap(([step, { seconds, cpuSeconds }]) => [
    { name: labels[step], value: 60 / seconds, unit: 'runs a minute' },
    { name: `${labels[step]}, CPU`, value: cpuSeconds, unit: 's a run' },
  ]);
  const own = costs.get('proctor');
  // Without both peers, the faster one is not known.
  if (!own || !costs.has('harbor') || !costs.has('inspect')) return figures;
  const fastest = Math.min(...[...costs].flatMap(([step, { seconds }]) => (step === 'proctor' ? [] : seconds)));
  return [...figures, { name: 'Proctor / the faster peer', value: fastest / own.seconds, unit: '×', atLeast: 2 }];
}

export const peers: Part = {
  name: 'peers',
  about: 'the same runs through Proctor, Harbor and Inspect AI',
  steps,
  async measure({ runs = 100, only = steps }) {
    const costs = new Map<Step, Cost>();
    const measureAll = async (config: Config, folder: string): Promise<void> => {
      const [image, harnesses] = [await findImage(config), harnessesIn(folder)];
      for (const step of steps.filter((step) => only.includes(step))) {
        note(`  ${labels[step]}`);
        try {
          const cost = await timeHarness(await harnesses[step](), { runs, image });
          note(`    ${(60 / cost.seconds).toFixed(1)} runs a minute`);
          costs.set(step, cost);
        } catch (cause) {
          throw new Error(`${labels[step]}: ${messageOf(cause)}`, { cause });
        }
      }
    };
    await withFolder((folder) =>
      withHome((config) => measureAll(config, folder), { PROCTOR_CONCURRENCY: `${runsAtOnce}` }),
    );
    return figuresOf(costs);
  },
};
