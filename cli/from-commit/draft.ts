import { InputError } from '../../core/errors.ts';
import { eventsOfType, type RunEvent } from '../../core/events.ts';
import { type CommitTask, taskOf } from '../../core/from-commit/commit-task.ts';
import { Rejection } from '../../core/from-commit/rejection.ts';
import type { Trial } from '../../core/from-commit/trials.ts';
import type { Follower } from '../follow.ts';
import { uploadDraft } from '../upload.ts';

/** All drafts share it, so that they are one line of `proctor tasks`. */
const name = 'from-commit-draft';

/** A task that is stored only to be tried. It leaves nothing on this machine. */
export class Draft {
  private constructor(
    private readonly service: Follower,
    readonly digest: string,
  ) {}

  static async store(service: Follower, task: CommitTask): Promise<Draft> {
    try {
      return new Draft(service, (await uploadDraft(service.client, name, taskOf(task))).digest);
    } catch (error) {
      throw error instanceof InputError ? new Rejection('unsupported', error.message) : error;
    }
  }

  async run(agent: 'nothing' | 'solution'): Promise<Trial> {
    const { id } = await this.service.client.submit({ task: this.digest, agent });
    const events: RunEvent[] = [];
    for await (const event of this.service.events(id)) events.push(event);
    const { error, state, stopReason } = await this.service.client.run(id);

    if (error?.source === 'task') throw new Rejection('setup-failed', error.message, { run: id, output: '' });
    const [checked] = eventsOfType(events, 'check');
    if (state !== 'finished' || !checked) {
      throw new Rejection('infrastructure', error?.message ?? `its run was ${state}`, { run: id, output: '' });
    }
    if (agent === 'solution' && stopReason !== 'done') {
      const output = eventsOfType(events, 'results')[0]?.results[0]?.text ?? '';
      throw new Rejection('solution-fails', 'its source files could not be put in place', { run: id, output });
    }
    return { run: id, check: checked.check, cases: checked.cases ?? [], output: checked.output };
  }
}
