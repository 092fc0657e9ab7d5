import { posix } from 'node:path';
import { type Compose, resolveCompose, valuesOf, variablesOf, withHarbor } from '../../core/compose/compose.ts';
import { parseEnvFile } from '../../core/compose/env-file.ts';
import { mainImage, mainService, type Resources } from '../../core/compose/harbor.ts';
import type { Lookup } from '../../core/compose/interpolate.ts';
import type { Project } from '../../core/compose/project.ts';
import type { Service } from '../../core/compose/service.ts';
import { InputError } from '../../core/errors.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import { quote } from '../../core/parse.ts';
import type { Backend, Image } from './backend.ts';
import { ancestorsOf, contentAt, isWithin } from './paths.ts';

export type ImageSource = Pick<Backend, 'name' | 'buildImage' | 'prepareImage'>;

export interface StackRequest {
  compose: Compose;
  /** The folder that holds the Compose file. */
  files: readonly TreeEntry[];
  lookup(name: string): string | undefined;
  /** For each build, and for starting the services. */
  seconds: number;
  /** The sandbox's limits, which Harbor offers as `CPUS` and `MEMORY`. */
  resources?: Resources;
}

/** What starts beside a sandbox. It holds the values of variables, so it is never stored. */
export interface Stack extends Project {
  services: Map<string, StackService>;
  files: readonly TreeEntry[];
  seconds: number;
}

export interface StackService extends Service {
  /** Null for the sandbox's own image. */
  imageId: string | null;
  env: Record<string, string>;
}

export interface PreparedStack {
  stack: Stack;
  /** What the file says about `main` that belongs in the sandbox's spec. */
  main: { image: Image | null; env: Record<string, string>; workdir: string | null; user: string | null };
}

/** Where a Dockerfile goes that is not in its own context. */
export const addedDockerfile = '.proctor.Dockerfile';

/** Gives a Compose file its variables, and builds or pulls its images. */
export async function prepareStack(backend: ImageSource, request: StackRequest): Promise<PreparedStack> {
  const { compose, files, seconds } = request;
  if (backend.name !== 'docker')
    throw new InputError(`${compose.source}: ${backend.name} runs no services; use Docker`);
  const lookup = withHarbor((name) => request.lookup(name), request.resources);
  refuseDotEnv(request, lookup);
  const project = resolveCompose(compose, lookup);
  const about = async <T>(name: string, work: () => T | Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${compose.source}: service ${name}: ${error.message}`, { cause: error });
    }
  };

  const services = new Map<string, StackService>();
  for (const [name, service] of project.services) {
    await about(name, () => {
      checkMounts(service, files);
      services.set(name, { ...service, imageId: null, env: environmentOf(service, files, lookup) });
    });
  }
  const main: PreparedStack['main'] = { image: null, env: {}, workdir: null, user: null };
  for (const [name, service] of services) {
    const image = await about(name, () => imageOf(backend, name, project, { ...request, lookup }));
    service.imageId = image?.id ?? null;
    if (name !== mainService) continue;
    Object.assign(main, { image, env: service.env, workdir: service.working_dir ?? null, user: service.user || null });
  }
  return { stack: { ...project, services, files, seconds }, main };
}

async function imageOf(
  backend: ImageSource,
  name: string,
  project: Project,
  request: Pick<StackRequest, 'files' | 'seconds'> & { lookup: Lookup },
): Promise<Image | null> {
  const { files, lookup, seconds } = request;
  const { image, build, platform } = project.services.get(name) as Service;
  if (build) {
    const { args, target, platforms } = build;
    const settings = { args: valuesOf(args, lookup), target, platform: platform ?? platforms?.[0], seconds };
    return backend.buildImage({ ...contextOf(build, files), ...settings });
  }
  // Harbor builds the Dockerfile beside the Compose file for `main`, whose `image` is then only a name for the result.
  const mainIsBuilt = files.some(({ path }) => path === 'Dockerfile');
  if (name === mainService && mainIsBuilt)
    return platform ? backend.buildImage({ context: files, platform, seconds }) : null;
  if (!image || image === mainImage) return null;
  const [builder] =
    [...project.services].find(
      ([other, service]) => service.image === image && (service.build || (other === mainService && mainIsBuilt)),
    ) ?? [];
  return builder ? imageOf(backend, builder, project, request) : backend.prepareImage(image, platform);
}

function contextOf(
  { context: folder, dockerfile, dockerfile_inline: inline }: NonNullable<Service['build']>,
  files: readonly TreeEntry[],
): { context: readonly TreeEntry[]; dockerfile: string } {
  const context = folder === '.' ? files : subtree(files, folder);
  if (inline === undefined && !posix.normalize(dockerfile).startsWith('../')) return { context, dockerfile };
  const content = inline === undefined ? contentAt(posix.join(folder, dockerfile), files) : Buffer.from(inline);
  if (!content) throw new InputError(`there is no ${quote(posix.join(folder, dockerfile))} to build`);
  return {
    context: [...context, { kind: 'file', path: addedDockerfile, mode: 0o644, content }],
    dockerfile: addedDockerfile,
  };
}

export function environmentOf(service: Service, files: readonly TreeEntry[], lookup: Lookup): Record<string, string> {
  const env: Record<string, string> = {};
  for (const { path, required } of service.env_file) {
    const content = contentAt(path, files);
    const withEarlier: Lookup = (name, hasDefault) =>
      lookup(name, hasDefault) ?? new Map(Object.entries(env)).get(name);
    if (content) Object.assign(env, parseEnvFile(content, withEarlier, path));
    else if (required !== false) throw new InputError(`its env_file ${quote(path)} is missing`);
  }
  return { ...env, ...valuesOf(service.environment, lookup) };
}

export function checkMounts({ volumes, tmpfs }: Service, files: readonly TreeEntry[]): void {
  for (const { source, target } of volumes.filter((mount) => mount.kind === 'files')) {
    const way = [...ancestorsOf(source), source];
    if (files.some(({ kind, path }) => kind === 'link' && way.includes(path))) {
      throw new InputError(`it mounts ${quote(source)} through a link; name the file or folder itself`);
    }
    const cover = [...volumes, ...tmpfs].find((mount) => mount.kind === 'tmpfs' && isWithin(target, mount.target));
    if (cover && contentAt(source, files)) {
      throw new InputError(`the tmpfs at ${quote(cover.target)} would hide ${quote(source)}; mount a folder instead`);
    }
  }
}

/** Compose would take values from a `.env` beside the file, so going without them would change the services. */
function refuseDotEnv({ compose, files }: StackRequest, lookup: Lookup): void {
  const content = contentAt('.env', files);
  const defined = content ? parseEnvFile(content, lookup, '.env') : {};
  const unread = variablesOf(compose).find(
    ({ name }) => Object.hasOwn(defined, name) && lookup(name, true) === undefined,
  );
  if (unread) {
    throw new InputError(
      `${compose.source}: ${unread.name} comes from .env, which is not read; write \${${unread.name}:-VALUE} and remove it there`,
    );
  }
}
