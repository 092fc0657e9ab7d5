import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { StackRules } from '../../core/checks/stack.ts';
import { valuesOf } from '../../core/compose/compose.ts';
import { parseEnvFile } from '../../core/compose/env-file.ts';
import type { Lookup } from '../../core/compose/interpolate.ts';
import type { Project } from '../../core/compose/project.ts';
import type { Service } from '../../core/compose/service.ts';
import { shortName } from '../../core/dockerfile.ts';
import { InputError } from '../../core/errors.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import { globMatcher } from '../../core/globs.ts';
import { formatBytes } from '../../core/limits.ts';
import { quote } from '../../core/parse.ts';
import { isDatabase } from '../../core/stack/judge-stack.ts';
import { vetDockerfile } from '../../core/stack/submitted-dockerfile.ts';
import { submittedProject } from '../../core/stack/submitted-project.ts';
import { ignoreMatcher } from '../sandbox/docker-ignore.ts';
import { contentAt } from '../sandbox/paths.ts';
import { checkMounts, environmentOf } from '../sandbox/stack.ts';

export interface PlannedBuild {
  folder: string;
  /** Those in the folder that are not ignored, relative to it. */
  paths: string[];
  dockerfile: string;
  args: Record<string, string>;
  target: string | undefined;
}

export interface PlannedService extends Service {
  env: Record<string, string>;
  /** An image's name, or how to build one. */
  origin: string | PlannedBuild;
  /** All that it runs or builds on. */
  images: string[];
  isDatabase: boolean;
}

export interface StackPlan extends Project {
  services: Map<string, PlannedService>;
}

interface SourceCopy {
  files: readonly TreeEntry[];
  rules: StackRules;
  lookup: Lookup;
}

const mostBytes = { dockerfile: 64 * 1024, settings: 256 * 1024 };

/** What a submission's Compose file asks for, or a sentence that says why it is refused. Nothing is built or run. */
export function planStack(files: readonly TreeEntry[], path: string, rules: StackRules): StackPlan | string {
  try {
    const dotEnvPath = posix.join(posix.dirname(path), '.env');
    const content = contentAt(dotEnvPath, files) ?? new Uint8Array();
    const dotEnv = new Map(Object.entries(parseEnvFile(content, () => undefined, dotEnvPath)));
    const project = submittedProject(textAt(path, files), path, dotEnv);
    const copy: SourceCopy = { files, rules, lookup: (name) => dotEnv.get(name) };
    const services = new Map<string, PlannedService>();
    for (const [name, service] of project.services) {
      try {
        services.set(name, planService(service, project, copy));
      } catch (error) {
        throw error instanceof InputError ? new InputError(`${path}: service ${quote(name)}: ${error.message}`) : error;
      }
    }
    return { ...project, services };
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Tests a path against the task's `exclude` and `keep`. */
export function leftOutBy({ exclude, keep }: StackRules): (path: string) => boolean {
  const [isExcluded, isKept] = [globMatcher(exclude), globMatcher(keep)];
  return (path) => isExcluded(path) && !isKept(path);
}

function planService(service: Service, { services }: Project, copy: SourceCopy): PlannedService {
  const { files, rules, lookup } = copy;
  checkMounts(service, files);
  for (const { source } of service.volumes.filter((mount) => mount.kind === 'files')) {
    if (isHostBuilt(source, copy)) throw new InputError(`it mounts the host-built artifact ${quote(source)}`);
  }

  const { image = '' } = service;
  const build = service.build ?? [...services.values()].find((other) => other.image === image && other.build)?.build;
  const { origin, images, base } = build ? planBuild(build, copy) : { origin: image, images: [image], base: image };
  const allowed = [...rules.images, ...rules.taskImageAs];
  const stranger = images.find((name) => !allowed.map(shortName).includes(shortName(name)));
  if (stranger !== undefined) {
    throw new InputError(`the image ${quote(stranger)} is not allowed; the task allows ${allowed.join(', ')}`);
  }

  const planned = { ...service, env: environmentOf(service, files, lookup), images, isDatabase: isDatabase(base) };
  if (JSON.stringify(planned).length > mostBytes.settings) {
    throw new InputError(`its settings and variables are over the limit of ${formatBytes(mostBytes.settings)}`);
  }
  return { ...planned, origin };
}

function planBuild(
  build: NonNullable<Service['build']>,
  copy: SourceCopy,
): { origin: PlannedBuild; images: string[]; base: string } {
  const { files, rules, lookup } = copy;
  const { context: folder, target, dockerfile_inline: inline } = build;
  const source = inline === undefined ? posix.join(folder, build.dockerfile) : 'dockerfile_inline';
  const given = inline ?? textAt(source, files);
  if (given.length > mostBytes.dockerfile) {
    throw new InputError(`${source}: it is over the limit of ${formatBytes(mostBytes.dockerfile)}`);
  }
  const args = { ...valuesOf(build.args, lookup), ...rules.buildArgs };
  const { text, ...found } = vetDockerfile(given, {
    source,
    args,
    target,
    declared: Object.keys(rules.buildArgs),
    isHostBuilt: (path) => isHostBuilt(posix.join(folder, posix.resolve('/', path).slice(1)), copy),
  });

  const patterns = contentAt(`${source}.dockerignore`, files) ?? contentAt(posix.join(folder, '.dockerignore'), files);
  const isIgnored = ignoreMatcher(new TextDecoder().decode(patterns));
  const paths = (folder === '.' ? files : subtree(files, folder)).map(({ path }) => path);
  // The patterns are the submission's and could take for ever, so they are applied here and reach nothing else.
  const sent = paths.filter((path) => path !== '.dockerignore' && !isIgnored(path));
  return { ...found, origin: { folder, paths: sent, dockerfile: text, args, target } };
}

function isHostBuilt(glob: string, { files, rules }: SourceCopy): boolean {
  if (!leftOutBy(rules)(glob)) return false;
  const matches = picomatch(glob, { dot: true });
  return !files.some(({ path }) => matches(path));
}

function textAt(path: string, files: readonly TreeEntry[]): string {
  const content = contentAt(path, files);
  if (!content) throw new InputError(`there is no file ${quote(path)} in the source-only copy`);
  const text = new TextDecoder().decode(content);
  if (text.includes('\0')) throw new InputError(`${path}: it is not UTF-8 text; save it as UTF-8`);
  return text;
}
