import { once } from 'node:events';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { TooLargeError, UnavailableError } from '../../core/errors.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { DeadlineError, withDeadline } from '../awake-clock.ts';
import { type CommandResult, SandboxLostError, type Shell, type TreeRequest } from './backend.ts';
import { type Engine, type EngineError, longDeadlineMs, nullOn } from './docker-engine.ts';
import { endOf, keepEnd, shellOn, unframe } from './docker-streams.ts';
import { readArchive } from './read-archive.ts';
import { treeArchive } from './tar-archive.ts';

/** One container, whether or not it exists. */
export class Container {
  readonly name: string;
  /** What messages call it. */
  readonly title: string;
  readonly #engine: Engine;

  constructor(engine: Engine, name: string, title: string) {
    this.#engine = engine;
    this.name = name;
    this.title = title;
  }

  async create(options: Docker.ContainerCreateOptions): Promise<void> {
    await this.#engine.call(`create ${this.title}`, (docker, abortSignal) =>
      docker.createContainer({ ...options, name: this.name, abortSignal }),
    );
  }

  async start(): Promise<void> {
    await this.#call('start', (container, abortSignal) => container.start({ abortSignal }));
  }

  /** Gives its processes `seconds`, or else the container's own grace, between SIGTERM and SIGKILL. */
  async stop(seconds?: number): Promise<void> {
    const grace = seconds === undefined ? {} : { t: seconds };
    await this.#call(
      'stop',
      (container, abortSignal) => container.stop({ ...grace, abortSignal }),
      longDeadlineMs,
    ).catch(nullOn(304, 404));
  }

  async remove(): Promise<void> {
    const removal = this.#call('remove', async (container, abortSignal) => {
      for (;;) {
        try {
          return await container.remove({ force: true, v: true, abortSignal });
        } catch (error) {
          const alreadyBeingRemoved = (error as { statusCode?: number }).statusCode === 409;
          if (!alreadyBeingRemoved) throw error;
          await sleep(100, undefined, { signal: abortSignal });
        }
      }
    });
    await removal.catch(nullOn(404));
  }

  async inspect(): Promise<Docker.ContainerInspectInfo | null> {
    const info = await this.#call('inspect', (container, abortSignal) => container.inspect({ abortSignal })).catch(
      nullOn(404),
    );
    if (info?.State.Paused) throw new UnavailableError(`${this.title} is paused; run docker unpause on it`);
    return info;
  }

  async inspectOrLose(): Promise<Docker.ContainerInspectInfo> {
    const info = await this.inspect();
    if (!info) throw new SandboxLostError(`${this.title} no longer exists`);
    return info;
  }

  async isRunning(): Promise<boolean> {
    return (await this.inspect())?.State.Running ?? false;
  }

  async join(network: string, aliases: string[] = []): Promise<void> {
    if (await this.#isOn(network)) return;
    await this.#call('connect', (_container, _signal, docker) =>
      docker.getNetwork(network).connect({ Container: this.name, EndpointConfig: { Aliases: aliases } }),
    );
  }

  async leave(network: string): Promise<void> {
    if (!(await this.#isOn(network))) return;
    await this.#call('disconnect', (_, abortSignal, docker) =>
      docker.getNetwork(network).disconnect({ Container: this.name, abortSignal }),
    );
  }

  async openShell(user: string | undefined): Promise<Shell> {
    return (await this.exec({ Cmd: ['sh'], User: user, AttachStdin: true })).shell;
  }

  /** Starts a program. It goes on if its streams are closed, and the engine then drops what it prints. */
  async exec(options: Docker.ExecCreateOptions): Promise<{ shell: Shell; exec: Docker.Exec }> {
    return this.#call('run a command in', async (container, abortSignal, docker) => {
      const attach = { AttachStdout: true, AttachStderr: true, Tty: false };
      const exec = await container.exec({ ...attach, ...options, abortSignal });
      return { exec, shell: shellOn(docker, await exec.start({ hijack: true, stdin: true, abortSignal })) };
    }).catch(async (error) => {
      throw (await this.isRunning()) ? error : new SandboxLostError(`${this.title} is no longer running`);
    });
  }

  /** Waits for a program. The engine cannot end one, so past `ms` it is left running and has no exit code. */
  async run(options: Docker.ExecCreateOptions, ms: number): Promise<CommandResult> {
    const { shell, exec } = await this.exec(options);
    const output = keepEnd(shell);
    try {
      const exitCode = await withDeadline({ ms, what: 'a command' }, async (signal) => {
        await once(shell.stdout, 'end', { signal });
        for (;;) {
          const { Running, ExitCode } = await this.#call('inspect a command in', () => exec.inspect());
          if (!Running) return ExitCode;
          await sleep(20, undefined, { signal });
        }
      });
      return { exitCode, output: output() };
    } catch (error) {
      if (error instanceof DeadlineError) return { exitCode: null, output: output() };
      throw error;
    } finally {
      shell.close();
    }
  }

  /** Gives null where a service has stopped or is between restarts, which does not lose its sandbox. */
  async runIfUp(options: Docker.ExecCreateOptions, ms: number): Promise<CommandResult | null> {
    return this.run(options, ms).catch((error) => (error instanceof SandboxLostError ? null : nullOn(409)(error)));
  }

  /** The end of what its first process has printed. */
  async lastOutput(): Promise<string> {
    const { Tty } = (await this.inspectOrLose()).Config;
    const output = await this.#call('read the output of', async (container, abortSignal, docker) => {
      const log = await container.logs({ stdout: true, stderr: true, tail: 30, abortSignal });
      if (!Tty) return unframe(docker, log);
      // Dockerode parses any answer that happens to be JSON.
      return Buffer.isBuffer(log) ? log.toString() : JSON.stringify(log);
    });
    return endOf(output, 2000).trim();
  }

  /** Writes entries as root's, from `/`. The container need not have started. */
  async write(entries: readonly TreeEntry[]): Promise<void> {
    if (entries.length > 0) await this.unpack(treeArchive(entries), '/');
  }

  async unpack(archive: Buffer | Readable, path: string): Promise<void> {
    await this.#call('copy files into', (container) => container.putArchive(archive, { path }), longDeadlineMs);
  }

  async readTree(request: TreeRequest): Promise<TreeEntry[] | null> {
    const read = async (container: Docker.Container): Promise<TreeEntry[] | null> => {
      const path = posix.resolve('/', request.path);
      const archive = await container.getArchive({ path });
      return readArchive(archive, request).finally(() => (archive as Readable).destroy());
    };
    return this.#call(`read ${request.path} in`, read, longDeadlineMs).catch(async (error: EngineError) => {
      if (error.cause instanceof TooLargeError) throw error.cause;
      if (error.status !== 404 && !/not a directory|too many links/.test(error.message)) throw error;
      await this.inspectOrLose();
      return null;
    });
  }

  async #isOn(network: string): Promise<boolean> {
    return network in ((await this.inspectOrLose()).NetworkSettings.Networks ?? {});
  }

  #call<T>(
    verb: string,
    work: (container: Docker.Container, abortSignal: AbortSignal, docker: Docker) => Promise<T>,
    ms?: number,
  ): Promise<T> {
    return this.#engine.call(
      `${verb} ${this.title}`,
      (docker, abortSignal) => work(docker.getContainer(this.name), abortSignal, docker),
      ms,
    );
  }
}
