import { InputError, UnavailableError } from '../../core/errors.ts';
import { type EventOf, eventsOfType, type RunEvent } from '../../core/events.ts';
import { findingTaskOf, type Ground } from '../../core/findings/finding-task.ts';
import type { Run } from '../../core/run.ts';
import { paragraphs } from '../../core/text.ts';
import type { Follower } from '../follow.ts';
import { note } from '../output.ts';
import { uploadDraft } from '../upload.ts';

export async function verdictOf(service: Follower, id: string): Promise<{ run: Run; verdict?: EventOf<'check'> }> {
  const events: RunEvent[] = [];
  for await (const event of service.events(id)) events.push(event);
  return { run: await service.ask((client) => client.run(id)), verdict: eventsOfType(events, 'check')[0] };
}

/** No finding is of use unless the tests give a baseline, and that must be known before a model is paid. */
export async function requireBaseline(service: Follower, ground: Ground): Promise<void> {
  note('Running the tests, before any model is asked.');
  const trial = { description: 'A trial of the test command.', severity: 'low', script: 'exit 0' } as const;
  const { digest } = await uploadDraft(
    service.client,
    'findings-draft',
    findingTaskOf({ ...ground, repeats: 1 }, trial),
  );
  const { run, verdict } = await verdictOf(
    service,
    (await service.client.submit({ task: digest, agent: 'nothing' })).id,
  );
  if (run.error?.source === 'task') throw new InputError(run.error.message);
  if (!verdict?.fix) {
    const cause = run.error?.message ?? verdict?.check.detail ?? `it was ${run.state}`;
    throw new UnavailableError(`the tests could not be tried, in ${run.id}: ${cause}`);
  }
  const { sound, intact, evidence } = verdict.fix;
  if (!intact) {
    const problem = sound ? 'two runs of it on the same files disagree' : 'it shows no test passing';
    const message = `--test: ${problem}, so no fix could be judged (${verdict.check.detail}); mend it, or add --setup`;
    throw new InputError(paragraphs(message, verdict.output.trimEnd().slice(-2000).toWellFormed()));
  }
  if (evidence === 'exit-code') note('No test results could be read, so only its exit code will count. See --report.');
}
