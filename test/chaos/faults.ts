import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import Docker from 'dockerode';
import type { Cluster, ClusterWorker } from '../support/cluster.ts';
import { signalAll } from '../support/processes.ts';

export interface Freeze {
  worker: ClusterWorker;
  from: number;
  until: number;
}

/** Every fault strikes only what the cluster itself started, and ends by mending it. `random` gives [0, 1). */
export function faultsOf(cluster: Cluster, random: () => number, freezes: Freeze[]) {
  const leaseSeconds = Number(cluster.env.PROCTOR_LEASE_SECONDS);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const upTo = (seconds: number) => sleep(500 + random() * seconds * 1000);
  const anyWorker = () => pick(cluster.workers.filter(({ isUp }) => isUp));
  const anySandbox = async () => {
    const running = (await cluster.containers()).filter(({ State }) => State === 'running');
    return running.length > 0 ? new Docker().getContainer(pick(running).Id) : null;
  };
  const restart = async (daemon) => {
    await daemon.kill();
    await upTo(3);
    await daemon.start();
  };
  const freeze = async (daemon, seconds: number) => {
    daemon.freeze();
    await sleep(seconds * 1000);
    daemon.thaw();
  };
  const freezeWorker = async (seconds: number) => {
    const [worker, from] = [anyWorker(), Date.now()];
    await freeze(worker, seconds);
    freezes.push({ worker, from, until: Date.now() });
  };
  // The sandbox may be removed at any moment by the run that owns it.
  const ignore = () => {};

  return {
    'a worker is killed': () => restart(anyWorker()),
    'a worker is gone for good': () =>
      anyWorker()
        .kill()
        .then(() => cluster.addWorker()),
    'a worker is frozen': () => freezeWorker(1 + random() * 5),
    'a worker is frozen past its lease': () => freezeWorker(leaseSeconds + 6),
    'the API is killed': () => restart(cluster),
    async 'the API is frozen'() {
      signalAll([cluster.process.pid], 'SIGSTOP');
      await upTo(4);
      signalAll([cluster.process.pid], 'SIGCONT');
    },
    'Temporal is killed': () => restart(cluster.temporalServer),
    'Temporal is frozen': () => freeze(cluster.temporalServer, 1 + random() * 6),
    'Postgres is killed': () => restart(cluster.postgres),
    'Postgres is frozen': () => freeze(cluster.postgres, 1 + random() * leaseSeconds * 1.5),
    'a sandbox is killed': async () => (await anySandbox())?.kill().catch(ignore),
    // With signals, since a `docker pause` that meets an exec can deadlock the engine, and could then not be undone.
    async 'a sandbox is frozen'() {
      const sandbox = await anySandbox();
      const send = async (signal: string) => {
        const exec = await sandbox?.exec({ Cmd: ['sh', '-c', `kill -${signal} -1`], User: '0', AttachStdout: true });
        if (exec) await finished((await exec.start({})).resume());
      };
      await send('STOP').catch(ignore);
      await upTo(4);
      await send('CONT').catch(ignore);
    },
  };
}
