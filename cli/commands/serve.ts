import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../../core/errors.ts';
import { loadConfig } from '../../infra/config.ts';
import type { Service } from '../../infra/service.ts';
import type { StartMessage } from '../connect.ts';
import { note, print, table } from '../output.ts';

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run the whole service in the foreground')
    .addOption(new Option('--background', 'report to the parent process, and exit when idle').hideHelp())
    .action(serve);
}

async function serve({ background = false }: { background?: boolean }): Promise<void> {
  const config = loadConfig();
  const [{ startService }, { createLogger }] = await Promise.all([
    import('../../infra/service.ts'),
    import('../logger.ts'),
  ]);
  const log = createLogger(config.logLevel, (progress) => tellParent({ progress }));
  const starting = startService({ config, log, background });
  stopOnSignals(starting);

  const {
    stopped,
    stop: _,
    ...service
  } = await starting.catch((error) => {
    tellParent({ failed: messageOf(error), kind: error.name });
    throw error;
  });
  tellParent({ ready: true });
  print(service, ({ url, temporalUiUrl, temporalAddress }) =>
    table([
      ['API', `${url}/v1`],
      ['API reference', `${url}/docs`],
      ['Temporal UI', temporalUiUrl ?? `that of your server at ${temporalAddress}`],
      ['Token', config.token ? 'PROCTOR_TOKEN' : `in ${join(config.home, 'token')}`],
    ]),
  );
  await stopped;
  // Sandboxes outlive the service, and a pipe to one must not keep it alive.
  process.exit();
}

function tellParent(message: StartMessage): void {
  if (process.connected) process.send?.(message, undefined, {}, () => {});
}

function stopOnSignals(starting: Promise<Service>): void {
  let askedAt: number | undefined;
  const stop = (): void => {
    // A terminal and the npm in between may each pass on one Ctrl-C.
    if (askedAt !== undefined && Date.now() - askedAt > 500) process.exit(130);
    if (askedAt === undefined)
      note('Stopping, after up to 30 s for any model call in flight. Runs go on at the next start.');
    askedAt ??= Date.now();
    starting.then((service) => service.stop()).catch(() => {});
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
}
