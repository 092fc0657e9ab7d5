import { mapStrings, readDocument } from '../compose/document.ts';
import { interpolate, type Lookup } from '../compose/interpolate.ts';
import { type Project, parseProject } from '../compose/project.ts';
import { InputError } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import { limits } from '../limits.ts';
import { quote } from '../parse.ts';

/** In the order in which Compose prefers them. */
const composeNames = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];

/** Keys that matter only on a developer's machine, or that Proctor's own limits replace. */
const passedOver = {
  service: ['logging', 'pull_policy', 'platform', 'profiles', 'develop', 'attach', 'mem_reservation', 'memswap_limit'],
  build: ['cache_from', 'cache_to', 'no_cache', 'pull', 'tags', 'platforms'],
  deploy: ['restart_policy', 'update_config', 'rollback_config', 'placement', 'labels', 'mode'],
};

/** The shallowest Compose file. */
export function composeFileAmong(paths: readonly string[]): string | undefined {
  const rankOf = (path: string): number => composeNames.indexOf(path.slice(path.lastIndexOf('/') + 1));
  return paths
    .filter((path) => rankOf(path) >= 0)
    .sort((a, b) => a.split('/').length - b.split('/').length || rankOf(a) - rankOf(b))[0];
}

/** A submission's Compose file as it is run, with every path from the top of the submission. Throws what is refused. */
export function submittedProject(yaml: string, path: string, dotEnv: ReadonlyMap<string, string>): Project {
  const lookup: Lookup = (name, hasDefault) => {
    if (hasDefault || dotEnv.has(name)) return dotEnv.get(name);
    throw new InputError(
      `${path}: the variable ${name} would come from the host; set it in .env, give it a default, or write $$ for a dollar sign`,
    );
  };
  const document = mapStrings(readDocument(yaml, path), (text) => interpolate(text, lookup, path)) as JsonObject;
  if (isObject(document.services)) {
    const folder = path.split('/').slice(0, -1).join('/') || '.';
    // A plain `up` leaves out the services that belong to a profile.
    const started = Object.entries(document.services).filter(([, service]) => !hasProfile(service));
    document.services = Object.fromEntries(started.map(([name, service]) => [name, asRun(service, folder)]));
  }
  const project = parseProject(document, path, { hasSandbox: false });
  requireWithinLimits(project, path);
  return project;
}

function hasProfile(service: unknown): boolean {
  return isObject(service) && Array.isArray(service.profiles) && service.profiles.length > 0;
}

/** Leaves whatever is misshapen as it is, for the schema to name. */
function asRun(given: unknown, folder: string): unknown {
  if (!isObject(given)) return given;
  const moved = (path: unknown): unknown =>
    typeof path === 'string' && !/^([/~]|git@|\w+:)/.test(path)
      ? `./${folder}/${path}`.replace(/^(\.\/)+/, './')
      : path;
  const service = without(given, passedOver.service);
  const { deploy, env_file: envFiles, volumes } = service;
  const build = typeof service.build === 'string' ? { context: service.build } : service.build;
  if (isObject(build)) service.build = { ...without(build, passedOver.build), context: moved(build.context ?? '.') };
  if (isObject(deploy)) service.deploy = without(deploy, passedOver.deploy);
  service.env_file = [envFiles ?? []]
    .flat()
    .map((file) => (isObject(file) ? { ...file, path: moved(file.path) } : moved(file)));
  service.volumes = [volumes ?? []].flat().map((mount) => {
    if (isObject(mount)) return mount.type === 'bind' ? { ...mount, source: moved(mount.source) } : mount;
    return typeof mount === 'string' && mount.startsWith('.') ? moved(mount) : mount;
  });
  return service;
}

function without(table: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
}

/** A stack that used up the engine's networks would otherwise pass for a fault of the engine. */
function requireWithinLimits({ services }: Project, path: string): void {
  if (services.size === 0) throw new InputError(`${path}: it has no service to start`);
  const all = [...services.values()];
  const counts = [
    ['services', services.size, limits.stackServices],
    ['networks', new Set(all.flatMap(({ networks }) => Object.keys(networks))).size, limits.stackNetworks],
    ['mounts', all.flatMap(({ volumes, tmpfs }) => [...volumes, ...tmpfs]).length, limits.stackMounts],
  ] as const;
  for (const [what, found, most] of counts) {
    if (found > most) throw new InputError(`${path}: it has ${found} ${what}, and the limit is ${most}`);
  }
  for (const [name, { volumes }] of services) {
    if (!volumes.some(({ kind }) => kind === 'logs')) continue;
    throw new InputError(`${path}: ${quote(`services.${name}.volumes`)} has a path of the host; use a named volume`);
  }
}
