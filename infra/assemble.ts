import { createApi } from '../api/app.ts';
import { RemoteMachine } from '../api/remote-machine.ts';
import { createServices, type Role } from './api-services.ts';
import { exitWhenIdle } from './exit-when-idle.ts';
import { keptSecret } from './home.ts';
import type { Launched } from './launch.ts';
import { listen } from './listen.ts';
import { timeRequests } from './monitoring/serve-metrics.ts';
import { openShared } from './shared.ts';
import { startWorking } from './working.ts';

/** Wires the API, and a worker if it is to have one, to running servers. Gives the API's address. */
export async function assemble(launched: Launched, role: Role): Promise<string> {
  const shared = await openShared(launched, role);
  const { config, log, db, errands, metrics, lifetime } = shared;
  const machine = role.hasWorker ? await startWorking(shared, role) : new RemoteMachine(errands);
  const token = config.token ?? keptSecret(config.home, 'token', 24);
  const api = await createApi(createServices(shared, machine, role), token, log);
  timeRequests(api, metrics);
  lifetime.onStop(() => api.close());
  if (role.background) exitWhenIdle(api, db, lifetime);
  return listen(api, config, { orAnyPort: role.background });
}
