import type Docker from 'dockerode';
import type { Service } from '../../core/compose/service.ts';
import { InputError } from '../../core/errors.ts';
import type { Container } from './docker-container.ts';
import { type Health, healthProblem } from './docker-health.ts';
import type { ImageConfig } from './docker-images.ts';
import { envList } from './docker-options.ts';
import { healthOf } from './docker-service-options.ts';

/** A container's program. Its own faults are `InputError`s. */
export interface Process {
  readonly health: Health | undefined;
  start(): Promise<void>;
  readiness(signal?: AbortSignal): Promise<void>;
  failure(problem: string): Promise<InputError>;
}

const startMs = 60_000;
const keepAlive = ['sh', '-c', 'sleep infinity'];

/** Leaves the program running with no streams, after a look at whether it can be run at all. */
const launcher = `command -v "$1" >/dev/null || exit 127; case $1 in */*) [ -x "$1" ] || exit 126; esac
exec </dev/null >/dev/null 2>&1; exec setsid setsid "$@"`;

/** What would be process 1 in Harbor, which runs beside the sandbox's own. */
export class MainProcess implements Process {
  readonly health: Health | undefined;
  readonly #container: Container;
  readonly #command: string[];
  readonly #newFolder: string | undefined;
  readonly #settings: Docker.ExecCreateOptions;

  constructor(container: Container, image: ImageConfig, env: Record<string, string>, service?: Service) {
    const entrypoint = service?.entrypoint ?? [image.Entrypoint ?? []].flat();
    this.health = healthOf(service, image.Healthcheck);
    this.#container = container;
    this.#command = [...entrypoint, ...(service?.command ?? (entrypoint.length > 0 ? keepAlive : []))];
    this.#newFolder = service?.working_dir;
    this.#settings = {
      User: service?.user || image.User,
      WorkingDir: service?.working_dir || image.WorkingDir || '/',
      Env: envList(env),
    };
  }

  async start(): Promise<void> {
    if (this.#newFolder) await this.#container.run({ Cmd: ['mkdir', '-p', this.#newFolder], User: '0:0' }, startMs);
    if (this.#command.length === 0) return;
    const Cmd = ['sh', '-c', launcher, 'sh', ...this.#command];
    const { exitCode, output } = await this.#container.run({ ...this.#settings, Cmd }, startMs);
    if (exitCode === 0) return;
    const cause = output.trim() || 'it is missing or not executable';
    throw new InputError(`the entrypoint ${this.#command[0]} cannot be started: ${cause}`);
  }

  async readiness(signal?: AbortSignal): Promise<void> {
    const problem = await healthProblem(
      this.health,
      (Cmd, ms) => this.#container.run({ ...this.#settings, Cmd }, ms),
      signal,
    );
    if (problem) throw await this.failure(problem);
  }

  async failure(problem: string): Promise<InputError> {
    return new InputError(`the sandbox ${problem}`);
  }
}
