import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { command } from './turns.ts';

async function docker(...args: string[]): Promise<string> {
  return (await promisify(execFile)('docker', args)).stdout.trim();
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
    const times: number[] = [];
    for (let done = 0; done <= count; done += 1) {
      const start = performance.now();
      await docker('exec', container, 'sh', '-c', command);
      times.push(performance.now() - start);
    }
    return times.slice(1);
  } finally {
    await docker('rm', '--force', container);
  }
}
