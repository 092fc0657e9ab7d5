import { SandboxBrokenError } from './backend.ts';
import type { EngineError } from './docker-engine.ts';
import { MainProcess } from './docker-entrypoint.ts';
import { imageConfig } from './docker-images.ts';
import { containerOptions, type DockerSpec } from './docker-options.ts';
import type { Parts } from './docker-parts.ts';
import { createStack } from './docker-stack.ts';
import { startStack } from './docker-start-stack.ts';
import { handOverFolders } from './docker-users.ts';

/** Makes and starts a sandbox of which no part exists yet. */
export async function createSandbox(parts: Parts, spec: DockerSpec): Promise<void> {
  const { stack } = spec;
  const config = await imageConfig(parts.engine, spec.image);
  const imageUser = config.User ?? '';
  const options = containerOptions(spec, imageUser);
  const creating = stack
    ? createStack(parts, { ...spec, stack }, imageUser)
    : parts.main.create({ ...options, Labels: { ...options.Labels, ...parts.labelsOf(spec.runId) } });
  // The engine answers 400 to what no retry can mend, such as an image with no shell.
  await creating
    .then(() => parts.main.start())
    .catch((error: EngineError) => {
      throw error.status === 400 ? new SandboxBrokenError(error.message) : error;
    });

  const user = spec.user || imageUser;
  if (user) await handOverFolders(parts.main, user, spec);
  if (stack) await startStack(parts, stack, spec);
  else if (spec.runsEntrypoint) {
    const entrypoint = new MainProcess(parts.main, config, spec.env);
    await entrypoint.start();
    await entrypoint.readiness();
  }
}
