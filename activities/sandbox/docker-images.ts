import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { InputError, UnavailableError } from '../../core/errors.ts';
import type { Image } from './backend.ts';
import { type Engine, EngineError, imageLabel, longDeadlineMs, nullOn } from './docker-engine.ts';

export type Progress = (line: string) => void;

/** The engine's copy of an image, pulled if it has none. */
export async function pulledImage(
  engine: Engine,
  name: string,
  platform?: string,
  progress?: Progress,
): Promise<Image> {
  if (!/^[A-Za-z0-9][\w.:@/-]*$/.test(name) || name.includes('..')) {
    throw new InputError(`"${name}" is not an image's name; write it like python:3.12-slim`);
  }
  try {
    return await imageOr(engine, name, 'pull', progress, (docker, abortSignal) =>
      docker.pull(name, { ...(platform && { platform }), abortSignal }),
    );
  } catch (error) {
    if (!(error instanceof EngineError && (error.status === 400 || error.status === 404))) throw error;
    throw new InputError(`${error.message}; check its name, or run docker pull yourself if it needs a login`);
  }
}

/** Proctor's default image. Its tag is a hash of its recipe, so a changed recipe never finds an older build. */
export async function builtImage(
  engine: Engine,
  imagesFolder: string,
  base: string | undefined,
  progress?: Progress,
): Promise<Image> {
  const context = join(imagesFolder, 'default');
  const recipe = createHash('sha256').update(await readFile(join(context, 'Dockerfile')));
  const name = `proctor-sandbox:${recipe
    .update(base ?? '')
    .digest('hex')
    .slice(0, 16)}`;
  return imageOr(engine, name, 'build', progress, (docker, abortSignal) =>
    docker.buildImage(
      { context, src: ['Dockerfile'] },
      {
        t: name,
        buildargs: base ? { BASE: base } : {},
        labels: { [imageLabel]: 'default' },
        forcerm: true,
        abortSignal,
      },
    ),
  );
}

async function imageOr(
  engine: Engine,
  name: string,
  verb: 'pull' | 'build',
  progress: Progress | undefined,
  begin: (docker: Docker, abortSignal: AbortSignal) => Promise<NodeJS.ReadableStream>,
): Promise<Image> {
  const present = await findImage(engine, name);
  if (present) return present;
  progress?.(`Asking Docker to ${verb} the image ${name}. This happens once, and can take minutes.`);
  await engine.call(
    `${verb} the image ${name}`,
    async (docker, abortSignal) => followProgress(docker, await begin(docker, abortSignal)),
    longDeadlineMs,
  );
  const fetched = await findImage(engine, name);
  if (!fetched) throw new UnavailableError(`Docker has no image ${name} after its ${verb}; see the engine's log`);
  return fetched;
}

export async function findImage(engine: Engine, name: string): Promise<Image | null> {
  const image = await engine
    .call(`inspect the image ${name}`, (docker) => docker.getImage(name).inspect())
    .catch(nullOn(404));
  if (!image) return null;
  const workdir = image.Config?.WorkingDir;
  return { id: image.Id, name, workdir: workdir && workdir !== '/' ? workdir : null };
}

export type ImageConfig = Partial<Docker.ContainerInspectInfo['Config']>;

export async function imageConfig(engine: Engine, id: string): Promise<ImageConfig> {
  return (await engine.call(`inspect the image ${id}`, (docker) => docker.getImage(id).inspect())).Config ?? {};
}

/** The engine answers 200 before it starts, and reports a failure only as an event. */
function followProgress(docker: Docker, progress: NodeJS.ReadableStream): Promise<void> {
  return new Promise((resolve, reject) => {
    docker.modem.followProgress(progress, (error, events: { error?: string }[]) => {
      const failure = error?.message ?? events.find((event) => event.error)?.error;
      if (failure) reject(new Error(failure));
      else resolve();
    });
  });
}
