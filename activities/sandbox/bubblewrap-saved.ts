import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { assertKey, type Image } from './backend.ts';
import { hostCommand } from './host-command.ts';

const idPattern = /^saved-[0-9a-f]+$/;

/** The root folders of saved sandboxes, which are bubblewrap's images. */
export class SavedRoots {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  static idOf(key: string): string {
    assertKey(key);
    return `saved-${key}`;
  }

  find(id: string): Image | null {
    return idPattern.test(id) && existsSync(join(this.folder, id)) ? { id, name: id, workdir: null } : null;
  }

  pathOf(id: string): string {
    if (!this.find(id)) throw new Error(`there is no saved sandbox ${id}`);
    return join(this.folder, id);
  }

  /** Takes the root of a stopped sandbox in one step. Of two with the same id, the first is kept. */
  async adopt(id: string, root: string, signal: AbortSignal): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await chmod(root, 0o755);
    // Only root can copy what its owner cannot read.
    if (process.getuid?.() !== 0) await hostCommand('chmod', ['-R', 'u+rX', root], signal);
    await rename(root, join(this.folder, id)).catch((error) => {
      if (!this.find(id)) throw error;
    });
  }

  /** It loses its name first, so that no sandbox is made from half of it. Any that a crash left so goes with it. */
  async remove(id: string, signal: AbortSignal): Promise<void> {
    const bin = join(this.folder, 'removed');
    await mkdir(bin, { recursive: true });
    await rename(this.pathOf(id), join(bin, randomUUID()));
    await hostCommand('sh', ['-c', 'chmod -R u+rwx "$1" && rm -rf "$1"', 'sh', bin], signal);
  }
}
