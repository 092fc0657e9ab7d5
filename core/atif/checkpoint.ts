import type { EventOf } from '../events.ts';
import { type Draft, documentOf, meteredCall } from './document.ts';
import type { Source } from './source.ts';

/** ATIF allows metrics only on an agent's steps, so the judge's call is a trajectory of its own. */
export function checkpointStep({ definition, stamp }: Source, event: EventOf<'checkpoint'>): Draft {
  const { session, turn, verdict, prompt, answer, call } = event;
  const { spec, prompts } = definition;
  const when = stamp(event);
  const step: Draft = { ...when, source: 'system', message: '', extra: { origin: 'checkpoint', verdict } };
  if (!call) return { ...step, extra: { ...step.extra, error: answer } };
  const judge = documentOf(definition, {
    path: [session, `checkpoint-${turn}`],
    agent: { name: 'proctor/judge', model_name: spec.judge ? spec.judge.model : undefined },
    drafts: [
      { ...when, source: 'system', message: prompts.judge },
      { ...when, source: 'user', message: prompt },
      { ...when, source: 'agent', message: answer, ...meteredCall(call) },
    ],
  });
  return { ...step, delegates: [judge] };
}
