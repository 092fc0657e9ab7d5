import { posix } from 'node:path';
import { InputError, UnavailableError } from '../../core/errors.ts';
import { assertKey, type Image } from './backend.ts';
import type { Container } from './docker-container.ts';
import { type Engine, imageLabel, longDeadlineMs } from './docker-engine.ts';
import { findImage, imageConfig } from './docker-images.ts';
import { labels } from './docker-options.ts';
import { isWithin } from './paths.ts';

/** A saved sandbox may hold what its installation's secrets fetched, so no other installation finds it. */
export function savedName(installation: string, key: string): string {
  assertKey(key);
  return `proctor-saved:${installation}-${key}`;
}

/** Stops a sandbox and makes an image of its files, with the settings of the image that it started from. */
export async function commit(engine: Engine, container: Container, name: string): Promise<Image> {
  const { Image: baseId, Config, Mounts } = await container.inspectOrLose();
  const workdir = posix.resolve('/', Config.Labels[labels.workdir] ?? '');
  const volume = Mounts.find(({ Destination }) => isWithin(workdir, Destination) || isWithin(Destination, workdir));
  if (volume) {
    throw new InputError(
      `Docker cannot save ${workdir}, since ${volume.Destination} is a volume; use another working directory, or an image without that VOLUME`,
    );
  }

  const base = await imageConfig(engine, baseId);
  // The engine fills in whatever is left out from the container, and a label can be emptied but not removed.
  const emptied = Object.fromEntries(Object.values(labels).map((label) => [label, '']));
  const settings = { ...base, Entrypoint: base.Entrypoint ?? [], Labels: { ...emptied, [imageLabel]: 'saved' } };
  const [repo, tag] = name.split(':');
  await container.stop(0);
  await engine.call(
    `save ${container.title}`,
    (docker, abortSignal) =>
      docker
        .getContainer(container.name)
        .commit({ _query: { container: container.name, repo, tag }, _body: settings, abortSignal }),
    longDeadlineMs,
  );
  const image = await findImage(engine, name);
  if (!image) throw new UnavailableError(`Docker has no image ${name} after saving it; see the engine's log`);
  return image;
}
