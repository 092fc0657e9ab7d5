import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Connection } from '@temporalio/client';
import Docker from 'dockerode';
import pg from 'pg';
import { globSync } from 'tinyglobby';
import which from 'which';
import { choosePorts } from '../../infra/embedded/temporal-ports.ts';
import { findProgram } from '../../infra/programs.ts';
import { Daemon } from './daemon.ts';
import { backends, bin } from './home.ts';
import { TestService } from './service.ts';

const initdb =
  which.sync('initdb', { nothrow: true }) ?? globSync('/usr/lib/postgresql/*/bin/initdb', { absolute: true }).at(-1);
const docker = backends.find(({ name }) => name === 'docker');

export const canCluster = Boolean(initdb && docker);
if (!canCluster && process.env.CI === 'true') throw new Error("CI must have Docker and Postgres's own programs");
if (!canCluster)
  process.stderr.write("Skipping the tests of several workers: they need Docker and Postgres's initdb\n");

export class ClusterWorker extends Daemon {
  name: string;
  home: string;
}

/**
 * An API with no worker, on a Postgres and a Temporal server of its own. Each worker has its own data folder, and a
 * model key by which a provider can tell it from the others.
 */
export class Cluster extends TestService {
  args = ['serve', '--no-worker'];
  postgres: Daemon;
  temporalServer: Daemon;
  readonly workers: ClusterWorker[] = [];
  private readonly postgresFolder = mkdtempSync(join(tmpdir(), 'proctor-postgres-'));

  constructor(env = {}) {
    super({ ...docker?.env, PROCTOR_LEASE_SECONDS: '6', MODEL_KEY: 'key-of-the-api', ...env });
  }

  async startAll() {
    await Promise.all([this.startPostgres(), this.startTemporal()]);
    await this.start();
    return this;
  }

  async addWorker({ env = {}, args = [] } = {}) {
    const number = this.workers.length + 1;
    const home = join(this.scratch, `worker-${number}`);
    const worker = new ClusterWorker(
      [process.execPath, bin, 'worker', ...args],
      { env: { ...this.env, PROCTOR_HOME: home, MODEL_KEY: `key-of-worker-${number}`, ...env } },
      ({ log }) => (worker.name = /^Worker (\S+) takes/m.exec(log)?.[1]),
    );
    worker.home = home;
    this.workers.push(worker);
    return worker.start();
  }

  model(script, provider = {}) {
    return super.model(script, { apiKeyEnv: 'MODEL_KEY', ...provider });
  }

  senderOf({ headers }) {
    return this.workers[Number(/\d+$/.exec(headers.authorization)) - 1];
  }

  async holderOf(id: string) {
    const { worker } = (await this.events(id, 'admitted')).at(-1);
    return this.workers.find(({ name }) => name === worker);
  }

  /** The installation's, running or not. */
  async containers() {
    const [{ id }] = await this.query('select id from installation');
    return new Docker().listContainers({ all: true, filters: { label: [`proctor.installation=${id}`] } });
  }

  async query(text: string, values = []) {
    const client = new pg.Client(this.env.PROCTOR_DATABASE_URL).on('error', () => {});
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  async dispose() {
    await Promise.all(this.workers.map((worker) => worker.kill()));
    const left = await this.containers().catch(() => []);
    await Promise.all(left.map(({ Id }) => new Docker().getContainer(Id).remove({ force: true })));
    await this.closeAll();
    if (this.process?.exitCode === null) await this.kill();
    await Promise.all([this.postgres?.kill(), this.temporalServer?.kill()]);
    rmSync(this.postgresFolder, { recursive: true, force: true });
    this.remove();
  }

  private async startPostgres() {
    const folder = this.postgresFolder;
    // Postgres refuses to run as root.
    const nobody = process.getuid() === 0 && { uid: 65_534, gid: 65_534 };
    if (nobody) chownSync(folder, nobody.uid, nobody.gid);
    const [options, data] = [{ cwd: folder, ...nobody }, join(folder, 'data')];
    execFileSync(
      initdb,
      ['-D', data, '-U', 'postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync'],
      options,
    );
    this.env.PROCTOR_DATABASE_URL = `postgres://postgres@localhost/postgres?host=${folder}`;
    const command = [join(dirname(initdb), 'postgres'), '-D', data, '-k', folder, '-c', 'listen_addresses='];
    this.postgres = new Daemon(command, options, () => this.query('select 1').catch(() => null));
    await this.postgres.start();
  }

  private async startTemporal() {
    const { grpc } = await choosePorts(this.scratch, '127.0.0.1');
    const address = `127.0.0.1:${grpc}`;
    this.env.TEMPORAL_ADDRESS = address;
    const command = [
      ...[
        await findProgram('temporal'),
        'server',
        'start-dev',
        '--headless',
        '--ip',
        '127.0.0.1',
        '--port',
        String(grpc),
      ],
      ...['--db-filename', join(this.scratch, 'temporal.db'), '--sqlite-pragma', 'journal_mode=wal'],
      ...['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
    ];
    const answers = async () => {
      const connection = Connection.lazy({ address, interceptors: [] });
      const described = connection.workflowService.describeNamespace({ namespace: 'default' });
      return described.catch(() => null).finally(() => connection.close());
    };
    this.temporalServer = new Daemon(command, { env: { HOME: this.scratch } }, answers);
    await this.temporalServer.start();
  }
}
