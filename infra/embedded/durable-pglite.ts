import { fsyncSync } from 'node:fs';
import { type Extension, PGlite, type PGliteOptions } from '@electric-sql/pglite';

/** The part of PGlite's Emscripten module that reaches real files. It is not public, hence the exact pin. */
interface Internals {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

const success = 0;
const inputOutputError = 29;

/** As shipped, PGlite answers every fsync with success and does nothing. */
const realFsync: Extension = {
  name: 'real-fsync',
  async setup(_database, emscriptenOpts) {
    // Before Postgres starts, so that what it writes while recovering from a crash is synced too.
    const install = ({ NODEFS }: Internals): void => {
      NODEFS.stream_ops.fsync = ({ nfd }) => {
        try {
          if (nfd !== undefined) fsyncSync(nfd);
          return success;
        } catch {
          return inputOutputError;
        }
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...emscriptenOpts.preRun, install] } };
  },
};

const settings = [
  'fsync=on',
  // The default, fdatasync, does not reach the function above.
  'wal_sync_method=fsync',
  'log_min_messages=fatal',
  'log_line_prefix=',
];

/** Options under which a commit is on disk before it is acknowledged. */
export function durableOptions(dataDir: string): PGliteOptions {
  const withoutFsyncOff = PGlite.defaultStartParams.filter((parameter) => parameter !== '-F');
  return {
    dataDir,
    startParams: [...withoutFsyncOff, ...settings.flatMap((setting) => ['-c', setting])],
    extensions: { realFsync },
  };
}
