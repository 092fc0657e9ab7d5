import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from '../../core/compose/service.ts';
import { InputError } from '../../core/errors.ts';
import type { CommandResult } from './backend.ts';
import type { Container } from './docker-container.ts';
import type { Process } from './docker-entrypoint.ts';
import { type Health, healthProblem } from './docker-health.ts';
import type { ImageConfig } from './docker-images.ts';
import { healthOf } from './docker-service-options.ts';
import { blameSettings } from './docker-stack.ts';

const pollMs = 200;

/** A service other than `main`, while its stack starts. */
export class Sidecar implements Process {
  readonly health: Health | undefined;
  readonly #container: Container;

  constructor(container: Container, image: ImageConfig, service: Service) {
    this.health = healthOf(service, image.Healthcheck);
    this.#container = container;
  }

  start(): Promise<void> {
    return this.#container.start().catch(blameSettings);
  }

  async readiness(signal?: AbortSignal): Promise<void> {
    const problem = await healthProblem(this.health, (command, ms) => this.#check(command, ms), signal);
    if (problem) throw await this.failure(problem);
    await this.#hasFinished();
  }

  async completion(signal: AbortSignal): Promise<void> {
    while (!(await this.#hasFinished())) await sleep(pollMs, undefined, { signal });
  }

  async failure(problem: string): Promise<InputError> {
    const output = await this.#container.lastOutput();
    return new InputError(`${this.#container.title} ${problem}${output && `\nIts output ends:\n${output}`}`);
  }

  async #check(Cmd: string[], ms: number): Promise<CommandResult> {
    const result = await this.#container.runIfUp({ Cmd }, ms);
    if (result?.exitCode !== 0 && (await this.#hasFinished())) throw await this.failure('exited before it was healthy');
    return result ?? { exitCode: 1, output: 'the service was restarting' };
  }

  async #hasFinished(): Promise<boolean> {
    const { Running, ExitCode } = (await this.#container.inspectOrLose()).State;
    if (!Running && ExitCode !== 0) throw await this.failure(`exited with ${ExitCode}`);
    return !Running;
  }
}
