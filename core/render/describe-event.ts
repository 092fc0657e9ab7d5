import { textOf, toolCallsOf } from '../conversation.ts';
import type { EventOf, RunEvent } from '../events.ts';
import { sessionIds } from '../harness/assignment.ts';
import { describeToolCall } from '../tools.ts';
import { count } from './figures.ts';
import { formatScore } from './run-figures.ts';

const launches: Record<EventOf<'launched'>['from'], string> = {
  start: 'launched the agent',
  session: 'the agent resumes its saved session',
  snapshot: 'the agent begins anew on the last snapshot, with what is left of its budget',
};

/** An event in a few words. The text is the agent's and the task's, so it still has to be made safe. */
export function describeEvent(event: RunEvent): string {
  switch (event.type) {
    case 'queued':
      return event.reason ? `waiting for a place: ${event.reason}` : 'waiting for a place';
    case 'admitted':
      return `has a place on worker ${event.worker}`;
    case 'released':
      return 'gave up its place';
    case 'moved':
      return `left worker ${event.from}, which is gone`;
    case 'pause_requested':
      return 'will pause after the running subtask';
    case 'paused':
      return event.reason ? `paused: ${event.reason}` : 'paused';
    case 'resumed':
      return 'resumed';
    case 'intervention':
      return `operator${event.to ? ` to ${event.to}` : ''}: ${event.message}`;
    case 'signal_rejected':
      return `ignored a signal: ${event.reason}`;
    case 'phase':
      return `phase: ${event.phase}`;
    case 'prepared':
      return `prepared ${event.image ?? 'the sandbox'}${event.setup ? `; its setup ${event.setup.cached ? 'was cached' : 'ran'}` : ''}`;
    case 'restarted':
      return 'begins again, as its sandbox was lost';
    case 'step_failed':
      return `step ${event.step} could not start: ${event.detail}`;
    case 'collected':
      return ['collected artifacts', ...event.problems].join('; ');
    case 'planned':
      return `plan: ${event.plan?.waves.map((wave) => wave.join(' + ')).join(' → ') ?? 'none'}`;
    case 'sandbox_started':
      return `sandbox ${event.sandbox} is ready`;
    case 'sandbox_lost':
      return `sandbox lost: ${event.message}`;
    case 'restored':
      return 'restored the last snapshot in a new sandbox';
    case 'session_assigned':
      return `session ${event.session} has ${count(event.budget.turns ?? 0, 'turn')}`;
    case 'session_started':
      return `session ${event.session} started`;
    case 'reply':
      return `${turnOf(event)}: ${toolCallsOf(event.parts).map(describeToolCall).join('; ') || textOf(event.parts) || '(empty reply)'}`;
    case 'tool_running':
      return `call ${event.index + 1} of ${event.session} is running`;
    case 'results':
      return `${turnOf(event)} → ${event.results.map(({ text }) => text).join('; ') || event.reminder || 'no call'}`;
    case 'launched':
      return launches[event.from];
    case 'refused':
      return `the ${event.by} refused a call: ${event.message}`;
    case 'halted':
      return "ended the agent's processes while it waits";
    case 'exited':
      if (event.exitCode === null) return 'the agent was ended';
      return `the agent exited with code ${event.exitCode}${event.exitCode === 0 ? '' : lastLineOf(event.output)}`;
    case 'checkpoint':
      return `judge on ${event.session}${event.verdict.endsWith('track') ? '' : ` (${event.verdict})`}: ${event.answer}`;
    case 'lesson':
      return `lesson (${event.source}): ${event.text}`;
    case 'compacted':
      return `compacted ${event.tokensBefore} tokens to ${event.tokensAfter}: ${event.strategies.map(({ name }) => name).join(', ')}`;
    case 'merged':
      return `merged wave ${event.wave}${event.conflicts.map(({ path }) => `; conflict in ${path}`).join('')}`;
    case 'smoke':
      return `smoke command ${event.passed ? 'passed' : 'failed'}`;
    case 'continued':
      return `goes on from the work of ${event.run}`;
    case 'forked':
      return `forked from ${event.run} after turn ${event.turn}`;
    case 'inherited':
      return 'took over the files that its parent changed';
    case 'following':
      return "starts from its parent's work";
    case 'recalled':
      return `${count(event.text.match(/^## /gm)?.length ?? 0, 'record')} delivered`;
    case 'changes':
      return `${count(event.files.length, 'file')} changed`;
    case 'regrading':
      return `grading ${count(event.others.length, 'snapshot')}`;
    case 'waiting':
      return `trying again in ${Number(event.seconds.toFixed(1))} s: ${event.message}`;
    case 'session_ended':
      return `session ${event.session} stopped (${event.stopReason}): ${event.detail}`;
    case 'failed':
      return `${event.error.source} failed: ${event.error.message}`;
    case 'flagged':
      return `flagged: ${event.flags.map(({ path, detail }) => path ?? detail).join(', ')}`;
    case 'stack_starting':
      return "building and starting the submission's stack";
    case 'stack':
      return `the submission's stack: ${event.failure?.detail ?? event.unready ?? 'started'}`;
    case 'check':
      return `check ${event.check.id}: ${event.check.status}`;
    case 'snapshot_check':
      return `check ${event.check.id} on snapshot ${event.snapshot.slice(0, 12)}: ${event.check.status}`;
    case 'ended':
      return `${event.state}: ${formatScore(event.score)}`;
  }
}

function turnOf(event: EventOf<'reply' | 'results'>): string {
  const thread = event.type === 'reply' ? event.exchange?.thread : undefined;
  const places = [event.session !== sessionIds.main && event.session, thread !== 'main' && thread].filter(Boolean);
  return `turn ${event.runTurn}${places.length > 0 ? ` (${places.join(', ')})` : ''}`;
}

function lastLineOf(output: string): string {
  const line = output.trim().split('\n').at(-1);
  return line ? `: ${line}` : '';
}
