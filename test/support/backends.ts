import { packageRoot } from '../../activities/package-root.ts';
import { probeBubblewrap } from '../../activities/sandbox/bubblewrap.ts';
import { dockerBackend, probeDocker } from '../../activities/sandbox/docker.ts';
import { messageOf } from '../../core/errors.ts';
import { findProgram } from '../../infra/programs.ts';

export interface AvailableBackend {
  name: 'docker' | 'bubblewrap';
  /** The variables that make a service use this backend. */
  env: Record<string, string>;
}

export const imagesFolder = `${packageRoot}/infra/images`;

let found: Promise<AvailableBackend[]> | undefined;

/** The backends that work on this machine. A missing one is skipped with its reason, or is a failure under CI. */
export function availableBackends(): Promise<AvailableBackend[]> {
  found ??= Promise.all([orSkip('docker', dockerSettings), orSkip('bubblewrap', bubblewrapSettings)]).then((each) =>
    each.flat(),
  );
  return found;
}

async function orSkip(
  name: AvailableBackend['name'],
  settings: () => Promise<Record<string, string>>,
): Promise<AvailableBackend[]> {
  try {
    return [{ name, env: { PROCTOR_SANDBOX: name, ...(await settings()) } }];
  } catch (error) {
    if (process.env.CI === 'true') throw new Error(`CI must test the ${name} backend: ${messageOf(error)}`);
    process.stderr.write(`Skipping the tests on ${name}: ${messageOf(error)}\n`);
    return [];
  }
}

async function dockerSettings(): Promise<Record<string, string>> {
  const problem = await probeDocker(undefined, 20_000);
  if (problem) throw new Error(problem);
  const { DOCKER_HOST, PROCTOR_IMAGE } = process.env;
  const backend = dockerBackend({
    installation: 'test',
    worker: 'test',
    defaultImage: PROCTOR_IMAGE || null,
    imagesFolder,
  });
  const image = await backend.prepareImage(null);
  return { ...(DOCKER_HOST && { DOCKER_HOST }), ...(image && { PROCTOR_IMAGE: image.name }) };
}

async function bubblewrapSettings(): Promise<Record<string, string>> {
  const bwrap = await findProgram('bwrap');
  const problem = await probeBubblewrap(bwrap);
  if (problem) throw new Error(problem);
  return { PROCTOR_BWRAP_PATH: bwrap };
}
