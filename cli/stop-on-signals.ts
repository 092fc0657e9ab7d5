import type { Running } from '../infra/launch.ts';
import { note } from './output.ts';

/** The first signal stops the process in order, and a second ends it at once. */
export function stopOnSignals(starting: Promise<Running>, notice: string): void {
  let askedAt: number | undefined;
  const stop = (): void => {
    // A terminal and the npm in between may each pass on one Ctrl-C.
    if (askedAt !== undefined && Date.now() - askedAt > 500) process.exit(130);
    if (askedAt === undefined) note(notice);
    askedAt ??= Date.now();
    starting.then((running) => running.stop()).catch(() => {});
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
}
