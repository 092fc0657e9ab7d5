import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { imagesIn, otherNameOf, withImages } from '../../core/dockerfile.ts';
import { InputError, UnavailableError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { formatBytes, limits } from '../../core/limits.ts';
import { quote } from '../../core/parse.ts';
import { DeadlineError } from '../awake-clock.ts';
import type { Build, Built, Image } from './backend.ts';
import { type Engine, EngineError, fullDisk, imageLabel } from './docker-engine.ts';
import { ignoreMatcher } from './docker-ignore.ts';
import { findImage, type Progress } from './docker-images.ts';
import { endOf } from './docker-streams.ts';
import { contentAt } from './paths.ts';
import { treeArchive } from './tar-archive.ts';

export interface Recipe {
  /** Holds a hash of everything else but the time allowed. */
  name: string;
  archive: Buffer;
  options: Pick<
    Docker.ImageBuildOptions,
    'dockerfile' | 'buildargs' | 'target' | 'platform' | 'networkmode' | 'labels'
  >;
  seconds: number;
  hasHeredoc: boolean;
}

interface BuildEvent {
  stream?: string;
  error?: string;
}

/** Dockerode's own `followProgress` decodes BuildKit's log, but its types do not have it yet. */
type Follower = {
  followProgress(
    stream: NodeJS.ReadableStream,
    end: (error: Error | null) => void,
    each: (event: BuildEvent) => void,
  ): void;
};

const logCharactersKept = 3000;
const failedStep = /exit code: \d+|non-zero code: \d+/;
const unreachableRegistry =
  /failed to do request|dial tcp|i\/o timeout|TLS handshake|connection reset|unexpected EOF|deadline exceeded|toomanyrequests|\b(429|50[0234]) [A-Z]/;

/** The images that take the place of some of the Dockerfile's own. */
export function basesOf(build: Build): string[] {
  const { args, images = {} } = build;
  if (Object.keys(images).length === 0) return [];
  return imagesIn(dockerfileOf(build).text, args).flatMap((image) => otherNameOf(image, images) ?? []);
}

/** A stand-in is often made again under its old name, so the ids of the `bases` are part of the recipe. */
export function recipeOf(build: Build, bases: (string | undefined)[] = []): Recipe {
  const { context, args = {}, images = {}, network = true, labels, target, platform, seconds } = build;
  const { path: dockerfile, text } = dockerfileOf(build);
  const isIgnored = ignoreMatcher(
    textAt(`${dockerfile}.dockerignore`, context) ?? textAt('.dockerignore', context) ?? '',
  );
  const rewritten = (entry: TreeEntry): TreeEntry =>
    entry.path === dockerfile && bases.length > 0
      ? { kind: 'file', path: dockerfile, mode: 0o644, content: Buffer.from(withImages(text, args, images)) }
      : entry;
  const archive = treeArchive(context.filter(({ path }) => path === dockerfile || !isIgnored(path)).map(rewritten));
  const options = {
    dockerfile,
    buildargs: Object.fromEntries(Object.entries(args).sort()),
    ...(target && { target }),
    ...(platform && { platform }),
    ...(labels && { labels }),
    ...(!network && { networkmode: 'none' }),
  };
  const hash = createHash('sha256')
    .update(JSON.stringify([options, bases]))
    .update(archive)
    .digest('hex');
  const hasHeredoc = /^\s*(RUN|COPY)\b.*<</im.test(text);
  return { name: `proctor-build:${hash.slice(0, 32)}`, archive, options, seconds, hasHeredoc };
}

function dockerfileOf({ context, dockerfile: given = 'Dockerfile' }: Build): { path: string; text: string } {
  const path = posix.normalize(given);
  if (!context.some((entry) => entry.path === path && entry.kind !== 'folder')) {
    throw new InputError(`there is no ${quote(path)} in the folder to build; add it, or name an image`);
  }
  return { path, text: textAt(path, context) ?? '' };
}

function textAt(path: string, context: Build['context']): string | undefined {
  const content = contentAt(path, context);
  return content && new TextDecoder().decode(content);
}

/** The recipe's image, built with BuildKit if the engine does not have it. */
export async function buildImage(engine: Engine, recipe: Recipe, progress?: Progress): Promise<Image> {
  const { name } = recipe;
  const present = await findImage(engine, name);
  if (present) return present;
  progress?.(`Asking Docker to build the image ${name}. This happens once, and can take minutes.`);
  const built = await attemptBuild(engine, recipe);
  if ('failure' in built) throw explain(recipe, built.failure, built.log);
  return built.image;
}

/** Gives a failure as the engine words it, and blames nobody. */
export async function attemptBuild(engine: Engine, recipe: Recipe, signal?: AbortSignal): Promise<Built> {
  const { name, archive, options, seconds } = recipe;
  const flooded = new AbortController();
  let printed = 0;
  let log = '';
  let failure: string | undefined;
  const hear = ({ stream = '', error }: BuildEvent): void => {
    // Dockerode leaves what a step printed in base64.
    const text = /^[A-Za-z0-9+/]+=*\n$/.test(stream) ? Buffer.from(stream, 'base64').toString() : stream;
    log = endOf(log + text, logCharactersKept);
    failure ??= error;
    // Dockerode keeps every event until the build ends.
    printed += text.length;
    if (printed > limits.outputBytes) flooded.abort();
  };
  const build = async (docker: Docker, deadline: AbortSignal): Promise<void> => {
    const abortSignal = AbortSignal.any([deadline, flooded.signal, ...(signal ? [signal] : [])]);
    const settings = { labels: { [imageLabel]: 'built' }, ...options, t: name, forcerm: true, abortSignal };
    const events = await docker.buildImage(Readable.from([archive]), { ...settings, version: '2' });
    // Dockerode closes its BuildKit session on `end` alone, which a build that is cut off never has.
    events.once('close', () => events.emit('end'));
    await new Promise<void>((resolve, reject) => {
      (docker as Docker & Follower).followProgress(events, (error) => (error ? reject(error) : resolve()), hear);
    });
  };
  await engine.call(`build the image ${name}`, build, seconds * 1000).catch((error: EngineError) => {
    if (flooded.signal.aborted || signal?.aborted) return;
    if (!(error.cause instanceof DeadlineError)) throw error;
    failure = `it took more than its limit of ${seconds} s`;
  });
  signal?.throwIfAborted();
  if (flooded.signal.aborted) failure = `it printed more than ${formatBytes(limits.outputBytes)}`;
  if (failure !== undefined) return { failure, log: log.trim() };

  const built = await findImage(engine, name);
  if (!built) throw new UnavailableError(`Docker has no image ${name} after its build; see the engine's log`);
  return { image: built, log: log.trim() };
}

function explain({ name, options, hasHeredoc }: Recipe, failure: string, log: string): Error {
  const what = `build the image ${name}`;
  const noSpace = fullDisk.exec(`${failure}\n${log}`)?.[0];
  if (noSpace) return new EngineError(what, noSpace);
  if (!failedStep.test(failure) && unreachableRegistry.test(failure)) {
    return new EngineError(what, `a registry cannot be reached (${failure}); check the engine's network`);
  }
  const needsNewer = hasHeredoc && /parse error/.test(failure);
  const advice = needsNewer ? '; it has a heredoc, which needs Docker 23 or later' : '';
  const ending = log && `\nThe build's log ends:\n${log}`;
  return new InputError(`${options.dockerfile} could not be built: ${failure}${advice}${ending}`);
}
