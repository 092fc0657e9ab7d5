import { randomBytes } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { type Pack, pack } from 'tar-stream';
import { assertKey, type Mount } from './backend.ts';
import type { Container } from './docker-container.ts';
import { labels } from './docker-options.ts';
import type { Parts } from './docker-parts.ts';
import { volumeMount } from './docker-storage.ts';

/** Written last, so that a volume whose copy was cut short is never used. */
const marker = '.proctor-complete';

interface Site {
  runId: string;
  image: string;
}

/**
 * An engine in a VM or on another host cannot see the worker's folders, so each is copied into a volume, once. Every
 * installation on the engine shares it. Each attempt fills a new volume, so two at once waste a copy and spoil nothing.
 */
export class MountVolumes {
  readonly #complete = new Set<string>();
  readonly #awaited = new Map<string, Promise<string>>();

  async for(mount: Mount, parts: Parts, site: Site): Promise<Docker.MountSettings> {
    const { key, target } = mount;
    assertKey(key);
    const volume =
      this.#awaited.get(key) ?? this.#findOrFill(mount, parts, site).finally(() => this.#awaited.delete(key));
    this.#awaited.set(key, volume);
    return volumeMount(await volume, target, { readOnly: true, noCopy: true });
  }

  async #findOrFill({ key, folder }: Mount, parts: Parts, site: Site): Promise<string> {
    const filters = { label: [`${labels.mount}=${key}`] };
    const { Volumes } = await parts.engine.call('list volumes', (docker, abortSignal) =>
      docker.listVolumes({ filters, abortSignal }),
    );
    const names = (Volumes ?? []).map(({ Name }) => Name);
    const known = names.find((name) => this.#complete.has(name));
    if (known) return known;
    for (const name of names) {
      const request = { service: '', path: `/volume/${marker}`, maxBytes: 1024 };
      if (!(await withVolume(name, parts, site, (container) => container.readTree(request)))) continue;
      this.#complete.add(name);
      return name;
    }

    const Name = `proctor-mount-${key.slice(0, 16)}-${randomBytes(4).toString('hex')}`;
    await parts.engine.call('create a volume', (docker, abortSignal) =>
      docker.createVolume({ Name, Labels: { [labels.mount]: key }, abortSignal }),
    );
    await withVolume(Name, parts, site, async (container) => {
      const archive = pack();
      await Promise.all([container.unpack(Readable.from(archive), '/volume'), addFolder(archive, folder)]);
    }).catch(async (error) => {
      await parts.engine.call('remove a volume', (docker) => docker.getVolume(Name).remove()).catch(() => {});
      throw error;
    });
    this.#complete.add(Name);
    return Name;
  }
}

/** The engine reads and writes a volume only through a container, so one is made for that and never started. */
async function withVolume<T>(
  volume: string,
  parts: Parts,
  site: Site,
  work: (container: Container) => Promise<T>,
): Promise<T> {
  const container = parts.container(`_${volume.slice(-8)}`);
  const HostConfig = { NetworkMode: 'none', Mounts: [volumeMount(volume, '/volume', { noCopy: true })] };
  await container.create({ Image: site.image, Cmd: ['true'], Labels: parts.labelsOf(site.runId), HostConfig });
  return work(container).finally(() => container.remove());
}

/** An npm package has thousands of small files, which take many times longer to read through the thread pool. */
async function addFolder(archive: Pack, folder: string): Promise<void> {
  const add = async (name: string): Promise<void> => {
    const path = join(folder, name);
    const found = lstatSync(path);
    const header = { name, mode: found.mode & 0o777 };
    if (found.isFile()) await new Promise((written) => archive.entry(header, readFileSync(path), written));
    else if (found.isSymbolicLink()) archive.entry({ ...header, type: 'symlink', linkname: readlinkSync(path) });
    else {
      archive.entry({ ...header, type: 'directory' });
      for (const inner of readdirSync(path)) await add(join(name, inner));
    }
  };
  try {
    for (const name of readdirSync(folder)) await add(name);
    archive.entry({ name: marker }, '');
    archive.finalize();
  } catch (error) {
    archive.destroy(error as Error);
    throw error;
  }
}
