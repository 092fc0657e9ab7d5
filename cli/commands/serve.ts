import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { signInLink } from '../../api/sign-in-link.ts';
import { messageOf } from '../../core/errors.ts';
import { loadConfig } from '../../infra/config.ts';
import { type StartMessage, tokenOf } from '../connect.ts';
import { print, table } from '../output.ts';
import { stopOnSignals } from '../stop-on-signals.ts';

export function define(command: Command): void {
  command
    .option('--no-worker', 'run only the API, and leave the runs to "proctor worker"')
    .addOption(new Option('--background', 'report to the parent process, and exit when idle').hideHelp())
    .action(serve);
}

async function serve({ background = false, worker }: { background?: boolean; worker: boolean }): Promise<void> {
  const config = loadConfig();
  const [{ startService }, { createLogger }] = await Promise.all([
    import('../../infra/start.ts'),
    import('../logger.ts'),
  ]);
  const log = createLogger(config.logLevel, (progress) => tellParent({ progress }));
  const starting = startService({ config, log }, { background, hasWorker: worker });
  const afterwards = ', after up to 30 s for any model call in flight. Runs go on at the next start';
  stopOnSignals(starting, `Stopping${worker ? afterwards : ''}.`);

  const {
    stopped,
    stop: _,
    ...service
  } = await starting.catch((error) => {
    tellParent({ failed: messageOf(error), kind: error.name });
    throw error;
  });
  tellParent({ ready: true });
  // A log is no place for the token, be it a background service's or that of a container which was given one.
  const isLogged = background || (config.token && !process.stdout.isTTY);
  const dashboardUrl = isLogged ? service.url : signInLink(service.url, tokenOf({ ...config, url: null }));
  print({ ...service, dashboardUrl }, ({ url, temporalUiUrl, temporalAddress }) =>
    table([
      ['Dashboard', dashboardUrl],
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
