import { posix } from 'node:path';
import type Docker from 'dockerode';
import { mainService } from '../../core/compose/harbor.ts';
import type { Mount } from '../../core/compose/mounts.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import type { Parts } from './docker-parts.ts';
import type { Stack } from './stack.ts';

/** Where a stack's mounts come from. Its own folders become volumes, and its own single files are copied. */
export class Storage {
  readonly #parts: Parts;
  readonly #stack: Stack;
  readonly #mounts: Mount[];
  /** The volumes that start with content of ours, by kind and source. */
  readonly #filled = new Map<string, { volume: string; mode: number; entries: readonly TreeEntry[] }>();

  constructor(parts: Parts, stack: Stack) {
    this.#parts = parts;
    this.#stack = stack;
    // Mounting a log folder where it already is asks for nothing.
    this.#mounts = [...stack.services].flatMap(([name, { volumes }]) =>
      volumes.filter((mount) => name !== mainService || !isInPlace(mount)),
    );
    for (const mount of this.#mounts) {
      if ((mount.kind !== 'files' && mount.kind !== 'logs') || this.#fileAt(mount)) continue;
      const { kind, source } = mount;
      if (this.#filled.has(source)) continue;
      const volume = parts.nameOf(`_files${this.#filled.size}`);
      const entries = source === '.' ? stack.files : subtree(stack.files, source);
      this.#filled.set(source, { volume, mode: kind === 'logs' ? 0o777 : 0o755, entries });
    }
  }

  /** The engine writes to a volume only through a container, so one is made for that and never started. */
  async create(runId: string, image: string): Promise<void> {
    const filled = [...this.#filled.values()];
    const named = this.#mounts.flatMap((mount) => (mount.kind === 'volume' && mount.source ? [mount.source] : []));
    const volumes = new Set([...named.map((name) => this.#parts.nameOf(name)), ...filled.map(({ volume }) => volume)]);
    for (const volume of volumes) await this.#parts.createVolume(volume, runId);
    if (filled.length === 0) return;

    const filler = this.#parts.container('_filler');
    const Mounts = filled.map(({ volume }) => volumeMount(volume, `/${volume}`, { noCopy: true }));
    const Labels = this.#parts.labelsOf(runId);
    await filler.create({ Image: image, Cmd: ['true'], Labels, HostConfig: { NetworkMode: 'none', Mounts } });
    await filler.write(
      filled.flatMap(({ volume, mode, entries }): TreeEntry[] => [
        { kind: 'folder', path: volume, mode },
        ...entries.map((entry) => ({ ...entry, path: `${volume}/${entry.path}` })),
      ]),
    );
    await filler.remove();
  }

  mountsOf(name: string): { Mounts: Docker.MountSettings[]; Tmpfs: Record<string, string>; copies: TreeEntry[] } {
    const { volumes = [], tmpfs = [] } = this.#stack.services.get(name) ?? {};
    const sharedLogs = this.#mounts.flatMap((mount) =>
      name === mainService && mount.kind === 'logs' ? [{ ...mount, target: mount.source, readOnly: false }] : [],
    );
    const byTarget = new Map(
      [...volumes, ...tmpfs, ...sharedLogs].map((mount) => [posix.resolve(mount.target), mount]),
    );
    const result: ReturnType<Storage['mountsOf']> = { Mounts: [], Tmpfs: {}, copies: [] };
    for (const [target, mount] of byTarget) {
      if (mount.kind === 'tmpfs') result.Tmpfs[target] = mount.options;
      else if (mount.kind === 'volume') {
        result.Mounts.push(volumeMount(mount.source ? this.#parts.nameOf(mount.source) : '', target, mount));
      } else {
        const [file, folder] = [this.#fileAt(mount), this.#filled.get(mount.source)];
        if (file)
          result.copies.push({ ...file, path: target.slice(1), mode: file.mode & (mount.readOnly ? 0o555 : 0o777) });
        if (folder) result.Mounts.push(volumeMount(folder.volume, target, { ...mount, noCopy: true }));
      }
    }
    return result;
  }

  #fileAt({ source }: { source: string }): Extract<TreeEntry, { kind: 'file' }> | undefined {
    const entry = this.#stack.files.find(({ path }) => path === source);
    return entry?.kind === 'file' ? entry : undefined;
  }
}

function isInPlace(mount: Mount): boolean {
  return mount.kind === 'logs' && mount.source === mount.target;
}

export function volumeMount(
  Source: string,
  Target: string,
  { readOnly = false, noCopy = false },
): Docker.MountSettings {
  const VolumeOptions = { NoCopy: noCopy } as Docker.MountSettings['VolumeOptions'];
  return { Type: 'volume', Source, Target, ReadOnly: readOnly, VolumeOptions };
}
