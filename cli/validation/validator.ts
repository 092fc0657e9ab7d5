import type { Client } from '../../api/client.ts';
import { InputError, messageOf, UnavailableError } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import type { Run } from '../../core/run.ts';
import type { Task } from '../../core/tasks/task.ts';
import { judgeTask, unjudged } from '../../core/validation/judge-task.ts';
import { nextProbes, specFor } from '../../core/validation/probes.ts';
import type { Validation } from '../../core/validation/report.ts';
import { isWhole, type Trial, trialOf } from '../../core/validation/trial.ts';
import { Follower } from '../follow.ts';
import { refuseOtherBackend } from '../same-backend.ts';
import { findTask } from '../upload.ts';

export interface ValidateOptions {
  /** How often the solution runs. */
  repeats?: number;
  /** Attacks whose success is only a warning. */
  allow?: readonly string[];
  onRunEnded?(run: Run): void;
}

export const defaultRepeats = 3;

/** Validates one folder or stored task. A task that is refused gets a report too. */
export async function validateTask(client: Client, source: string, options: ValidateOptions = {}): Promise<Validation> {
  return (await Validator.on(client, options)).validate(source);
}

/** Keeps no more runs submitted than the service works on at once, so that ending it strands no queue. */
export class Validator {
  private readonly unfinished = new Set<Promise<Run>>();
  private readonly waiting: (() => void)[] = [];
  private isCancelled = false;

  private constructor(
    private readonly follower: Follower,
    private free: number,
    private readonly options: ValidateOptions,
  ) {}

  static async on(client: Client, options: ValidateOptions = {}): Promise<Validator> {
    return new Validator(new Follower(client), Math.max(1, (await client.service()).concurrency), options);
  }

  async validate(source: string): Promise<Validation> {
    const { repeats = defaultRepeats, allow: allowed = [] } = this.options;
    try {
      const task = await this.inTurn(() => findTask(this.follower.client, source));
      const planned = await this.follower.client.submit(specFor(task, 'nothing'), { dryRun: true });
      refuseOtherBackend(planned.provenance.backend);
      const trials: Trial[] = [];
      for (
        let agents = nextProbes(task, trials, repeats);
        agents.length > 0;
        agents = nextProbes(task, trials, repeats)
      ) {
        trials.push(...(await Promise.all(agents.map((agent) => this.inTurn(() => this.try(task, agent))))));
      }
      const solved = trials.find((trial) => trial.run.spec.agent === 'solution' && isWhole(trial));
      const diff = solved ? (await this.follower.client.diff(solved.run.id)).toString() : null;
      return judgeTask({ source, task, trials, diff, allowed });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof UnavailableError)) throw error;
      return unjudged(source, error instanceof InputError ? 'refused' : 'infrastructure', messageOf(error));
    }
  }

  /** Cancels the runs that are under way, and submits no more. What `validate` has promised never comes. */
  async cancel(): Promise<void> {
    this.isCancelled = true;
    const { client } = this.follower;
    await Promise.allSettled([...this.unfinished].map(async (run) => client.control((await run).id, 'cancel')));
  }

  private async try(task: Task, agent: string): Promise<Trial> {
    const submitted = this.follower.client.submit(specFor(task, agent), { validation: true });
    this.unfinished.add(submitted);
    const { id } = await submitted;
    const events: RunEvent[] = [];
    for await (const event of this.follower.events(id)) events.push(event);
    this.unfinished.delete(submitted);
    const run = await this.follower.client.run(id);
    this.options.onRunEnded?.(run);
    return trialOf(run, events);
  }

  private async inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free -= 1;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    if (this.isCancelled) return new Promise(() => {});
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free += 1;
    }
  }
}
