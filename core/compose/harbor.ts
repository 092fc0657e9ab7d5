/** What Harbor gives a task's Compose file. */

/** The service that is the sandbox itself. */
export const mainService = 'main';

/** Stands for the sandbox's own image. */
export const mainImage = 'proctor-main-image';

const logFolders = { VERIFIER_LOGS: 'verifier', AGENT_LOGS: 'agent', ARTIFACTS: 'artifacts' };
/** Stands for the host's side of the sandbox's `/logs`, which Harbor mounts from there. */
const hostSide = '/.harbor';

export interface Resources {
  cpus: number | null;
  memoryMb: number | null;
}

/** A blank limit leaves a service with the one that it would have anyway. */
export function harborVariables(resources?: Resources): Map<string, string> {
  return new Map([
    ['CONTEXT_DIR', '.'],
    ['MAIN_IMAGE_NAME', mainImage],
    ['PREBUILT_IMAGE_NAME', mainImage],
    ['TEST_DIR', '/tests'],
    ['CPUS', String(resources?.cpus ?? '')],
    ['MEMORY', resources?.memoryMb ? `${resources.memoryMb}M` : ''],
    ...Object.entries(logFolders).flatMap(([name, folder]): [string, string][] => [
      [`ENV_${name}_PATH`, `/logs/${folder}`],
      [`HOST_${name}_PATH`, `${hostSide}/logs/${folder}`],
    ]),
  ]);
}

/** The sandbox's folder that a mount's source stands for, if any. */
export function logFolderOf(source: string): string | undefined {
  return Object.values(logFolders)
    .map((folder) => `/logs/${folder}`)
    .find((folder) => source === hostSide + folder);
}
