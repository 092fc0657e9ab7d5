import type { StackRules } from '../../../core/checks/stack.ts';
import { shortName } from '../../../core/dockerfile.ts';
import { subtree, type TreeEntry } from '../../../core/file-tree.ts';
import { quote } from '../../../core/parse.ts';
import { paragraphs } from '../../../core/text.ts';
import { awakeMs, withDeadline } from '../../awake-clock.ts';
import type { StepContext } from '../../context.ts';
import { siteOf } from '../../environment/site.ts';
import type { PlannedBuild, StackPlan } from '../../inspection/plan-stack.ts';
import type { Backend, Image } from '../../sandbox/backend.ts';
import { addedDockerfile, type Stack } from '../../sandbox/stack.ts';

export interface StackSource {
  plan: StackPlan;
  files: readonly TreeEntry[];
  rules: StackRules;
}

/** Builds one service after another, as images that belong to the sandbox `owner`, until one fails. */
export async function buildStack(
  context: StepContext,
  backend: Backend,
  owner: string,
  source: StackSource,
): Promise<{ log: string } & ({ stack: Stack } | { failure: string })> {
  const { run, signal } = context;
  const { plan, files, rules } = source;
  const fetching = { ms: Number.POSITIVE_INFINITY, what: 'preparing an image', signal };
  const bases = await withDeadline(fetching, () => basesOf(context, backend, source));
  const images = Object.fromEntries([...bases].map(([name, image]) => [name, image.name]));
  const network = run.task.verifier.network !== 'none';
  const end = awakeMs() + rules.buildSeconds * 1000;

  const services: Stack['services'] = new Map();
  let log = '';
  for (const [name, service] of plan.services) {
    const { origin } = service;
    if (typeof origin === 'string') {
      services.set(name, { ...service, imageId: bases.get(shortName(origin))?.id ?? null });
      continue;
    }
    const { args, target } = origin;
    const seconds = Math.max(1, Math.ceil((end - awakeMs()) / 1000));
    const build = {
      context: contextOf(origin, files),
      dockerfile: addedDockerfile,
      args,
      target,
      images,
      network,
      seconds,
    };
    const built = await backend.submittedStack(owner, run.id).build(build, signal);
    log = paragraphs(log, built.log && `== The build of ${name}\n${built.log}`);
    if ('failure' in built) {
      const cause =
        awakeMs() >= end ? `the builds took more than their limit of ${rules.buildSeconds} s` : built.failure;
      return { failure: `service ${quote(name)} could not be built: ${cause}`, log };
    }
    services.set(name, { ...service, imageId: built.image.id });
  }
  return { stack: { ...plan, services, files, seconds: rules.startSeconds }, log };
}

/** They are fetched before any build, so that a registry's failure is never mixed up with the submission's. */
async function basesOf(
  context: StepContext,
  backend: Backend,
  { plan, rules }: StackSource,
): Promise<Map<string, Image>> {
  const used = new Set([...plan.services.values()].flatMap(({ images }) => images.map(shortName)));
  const bases = new Map<string, Image>();
  for (const name of [...rules.taskImageAs, ...rules.images]) {
    if (!used.has(shortName(name)) || bases.has(shortName(name))) continue;
    const image = rules.taskImageAs.includes(name)
      ? (await siteOf(context, context.run.task.environment)).image
      : await backend.prepareImage(name);
    if (image) bases.set(shortName(name), image);
  }
  return bases;
}

function contextOf({ folder, paths, dockerfile }: PlannedBuild, files: readonly TreeEntry[]): TreeEntry[] {
  const sent = new Set(paths.filter((path) => !path.startsWith(addedDockerfile)));
  return [
    ...(folder === '.' ? files : subtree(files, folder)).filter(({ path }) => sent.has(path)),
    { kind: 'file', path: addedDockerfile, mode: 0o644, content: Buffer.from(dockerfile) },
  ];
}
