import { runProgram } from './programs.ts';
import { timeEach } from './samples.ts';
import { command } from './timed-turns.ts';

function docker(...args: string[]): Promise<string> {
  return runProgram('docker', args);
}

/** The milliseconds that the Docker CLI takes to run the turns' command, and nothing else, in a running container. */
export async function timeDockerExec(image: string, count: number): Promise<number[]> {
  const container = await docker(
    'run',
    '--detach',
    '--network=none',
    '--workdir=/tmp',
    '--entrypoint=sleep',
    image,
    '600',
  );
  try {
    return await timeEach(count, () => docker('exec', container, 'sh', '-c', command));
  } finally {
    await docker('rm', '--force', container);
  }
}
