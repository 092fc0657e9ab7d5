import { runProgram } from '../programs.ts';

export interface Memory {
  own: number;
  /** With its embedded servers, and whatever else it has started. */
  all: number;
}

/** The resident MiB of a process. */
export async function memoryOf(pid: number): Promise<Memory> {
  const lines = (await runProgram('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='])).split('\n');
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const own = (pid?: number): number => (processes.find(([id]) => id === pid)?.[2] ?? Number.NaN) / 1024;
  const all = (pid?: number): number =>
    processes.filter(([, parent]) => parent === pid).reduce((sum, [child]) => sum + all(child), own(pid));
  return { own: own(pid), all: all(pid) };
}
