import { toolCallsOf } from '../core/conversation.ts';
import type { RunEvent } from '../core/events.ts';
import { describeToolCall } from '../core/tools.ts';
import { formatScore } from './format-run.ts';

/** An event in a few words. The text is the agent's and the task's, so it still has to be made safe. */
export function describeEvent(event: RunEvent): string {
  switch (event.type) {
    case 'queued':
      return 'waiting for a place';
    case 'admitted':
      return `has a place on worker ${event.worker}`;
    case 'released':
      return 'gave up its place';
    case 'paused':
      return event.reason ? `paused: ${event.reason}` : 'paused';
    case 'resumed':
      return 'resumed';
    case 'intervention':
      return `operator: ${event.message}`;
    case 'signal_rejected':
      return `ignored a signal: ${event.reason}`;
    case 'phase':
      return `phase: ${event.phase}`;
    case 'planned':
      return `subtasks: ${event.subtasks.map(({ id }) => id).join(', ')}`;
    case 'sandbox_started':
      return event.session === null ? 'grading sandbox ready' : 'sandbox ready';
    case 'sandbox_lost':
      return `sandbox lost: ${event.message}`;
    case 'restored':
      return 'restored the last snapshot in a new sandbox';
    case 'session_started':
      return `session ${event.session} started`;
    case 'reply': {
      const calls = toolCallsOf(event.parts).map(describeToolCall);
      const text = event.parts.flatMap((part) => (part.type === 'text' ? [part.text] : []));
      return `turn ${event.turn}: ${calls.join('; ') || text.join(' ') || '(empty reply)'}`;
    }
    case 'tool_running':
      return `turn ${event.turn}: call ${event.index + 1} is running`;
    case 'results':
      return `turn ${event.turn} → ${event.reminder ?? event.results.map(({ text }) => text).join('; ')}`;
    case 'waiting':
      return `trying again in ${Number(event.seconds.toFixed(1))} s: ${event.message}`;
    case 'session_ended':
      return `agent stopped (${event.stopReason}): ${event.detail}`;
    case 'failed':
      return `${event.error.source} failed: ${event.error.message}`;
    case 'check':
      return `check ${event.check.id}: ${event.check.status}`;
    case 'ended':
      return `${event.state}: ${formatScore(event.score)}`;
  }
}
