import { conclusionOf } from '../conclusion.ts';
import { eventsOfType, type RunEvent } from '../events.ts';
import { fingerprint, hashOf, type Setup } from '../fingerprint.ts';
import { quote } from '../parse.ts';
import { promptsInEffect } from '../prompts.ts';
import { sinceRestart } from '../restart.ts';
import { applyEvent, initialStatus } from '../run-status.ts';
import type { Task } from '../tasks/task.ts';
import { resultFiles } from './files.ts';
import type { MovedDefinition, MovedRun } from './format.ts';
import { damaged } from './read-result.ts';

/** Works out again what decides a run's pool and its score, and refuses a run that says otherwise. */
export function verifyRun({ definition, log }: MovedRun, task: Task): void {
  const events = log.map(({ event }) => event);
  if (task.digest !== definition.task.digest || task.name !== definition.task.name)
    throw damaged(`${resultFiles.task} is not the task that the run had`);

  const prints = possibleSetups(definition, task, events).map((setup) => fingerprint(setup, task.digest));
  if (!prints.some(({ setup, key }) => setup === definition.setup && key === definition.key))
    throw damaged(`${resultFiles.definition}: "setup" and "key" do not follow from the run's settings`);

  for (const { check } of eventsOfType(events, 'check')) {
    const { weight } = task.checks.find(({ id }) => id === check.id) ?? {};
    if (check.weight !== weight || check.earned < 0 || check.earned > weight)
      throw damaged(`${resultFiles.log}: check ${quote(check.id)} has points that the task does not give`);
  }
  if (!endsAsItShould(events, task))
    throw damaged(`${resultFiles.log}: the run's score does not follow from its checks`);
}

function possibleSetups(definition: MovedDefinition, task: Task, events: readonly RunEvent[]): Setup[] {
  const { spec, parent, provenance, prompts } = definition;
  const { backend, baseUrl, judge } = provenance;
  if (parent?.kind === 'regrade') return [{ spec, baseUrl: null, prompts: null, backend, origin: parent }];

  // `setup` hashes the spec's own budget, and a limit that equals the task's may have come from either.
  let own = [Object.entries(spec.budget)];
  for (const [unit, limit] of Object.entries(task.budget))
    own = own.flatMap((budget) => [budget, budget.filter(([name, value]) => name !== unit || value !== limit)]);
  const next = events[events.findIndex(({ type }) => type === 'forked') + 1];
  const messages = next?.type === 'intervention' ? [next.message, undefined] : [undefined];
  const origins = parent?.kind === 'fork' ? messages.map((message) => ({ ...parent, message })) : [undefined];
  const rest = { baseUrl, judgeBaseUrl: judge?.baseUrl ?? undefined, prompts: promptsInEffect(spec, prompts), backend };
  return own.flatMap((budget) =>
    origins.map((origin) => ({ ...rest, spec: { ...spec, budget: Object.fromEntries(budget) }, origin })),
  );
}

function endsAsItShould(events: readonly RunEvent[], task: Task): boolean {
  const [before, end] = [events.slice(0, -1), events.at(-1)];
  if (end?.type !== 'ended') return false;
  const status = before.reduce(applyEvent, initialStatus);
  const expected =
    end.state === 'cancelled'
      ? { ...end, checks: status.checks, score: null }
      : conclusionOf(task, status, sinceRestart(before));
  // Not the details, whose wording may change, and in which a secret may have been masked.
  const outcomeOf = ({ state, checks, score }: typeof expected): string =>
    hashOf([state, score, checks.map(({ status, earned, weight }) => [status, earned, weight])]);
  return outcomeOf(expected) === outcomeOf(end);
}
