import { InputError } from '../../core/errors.ts';
import type { Container } from './docker-container.ts';
import { awaitHealth } from './docker-health.ts';
import type { ImageConfig } from './docker-images.ts';

const keepAlive = ['sh', '-c', 'sleep infinity'];

/** Leaves the program running with no streams, after a look at whether it can be run at all. */
const launcher = `command -v "$1" >/dev/null || exit 127; case $1 in */*) [ -x "$1" ] || exit 126; esac
exec </dev/null >/dev/null 2>&1; exec setsid setsid "$@"`;

/** Starts what would be process 1 in Harbor beside the sandbox's own, and waits until it is healthy. */
export async function startEntrypoint(
  container: Container,
  image: ImageConfig,
  env: Record<string, string>,
): Promise<void> {
  const as = {
    User: image.User,
    WorkingDir: image.WorkingDir || '/',
    Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
  };
  const entrypoint = [image.Entrypoint ?? []].flat();
  if (entrypoint.length > 0) {
    const Cmd = ['sh', '-c', launcher, 'sh', ...entrypoint, ...keepAlive];
    const { exitCode, output } = await container.run({ ...as, Cmd }, 60_000);
    if (exitCode !== 0) {
      const cause = output.trim() || 'it is missing or not executable';
      throw new InputError(`the entrypoint ${entrypoint[0]} cannot be started: ${cause}`);
    }
  }
  await awaitHealth(container, image.Healthcheck, as);
}
