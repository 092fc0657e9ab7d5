import { cpus } from 'node:os';

export interface Cost {
  seconds: number;
  /** Of the whole machine, since the engine and its containers are no child of the benchmark. */
  cpuSeconds: number;
}

function busySeconds(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1000;
}

/** What `work` costs for each of its `runs`. */
export async function costPerRun(runs: number, work: () => Promise<unknown>): Promise<Cost> {
  const [start, busy] = [performance.now(), busySeconds()];
  await work();
  return { seconds: (performance.now() - start) / 1000 / runs, cpuSeconds: (busySeconds() - busy) / runs };
}
