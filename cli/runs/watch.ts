import { createLogUpdate } from 'log-update';
import type { Client } from '../../api/client.ts';
import { type ToolCall, toolCallsOf } from '../../core/conversation.ts';
import type { RunEvent } from '../../core/events.ts';
import { sessionIds } from '../../core/harness/assignment.ts';
import { describeEvent } from '../../core/render/describe-event.ts';
import type { Run } from '../../core/run.ts';
import { applyEvent, initialStatus, type RunStatus, stateOf } from '../../core/run-status.ts';
import { describeToolCall } from '../../core/tools.ts';
import { Follower } from '../follow.ts';
import { oneLine } from '../output.ts';
import { formatSpend } from './format.ts';

/** Worth a line of their own, which stays on the screen. */
const noteworthy = new Set<RunEvent['type']>([
  'phase',
  'checkpoint',
  'merged',
  'smoke',
  'pause_requested',
  'paused',
  'resumed',
  'intervention',
  'signal_rejected',
  'waiting',
  'sandbox_lost',
  'restored',
]);

function isNoteworthy(event: RunEvent): boolean {
  if (event.type === 'planned') return event.plan !== null;
  if (event.type === 'session_ended') return event.session !== sessionIds.main;
  return noteworthy.has(event.type);
}

/** Where there is no terminal to redraw, these print the run's line again. */
const milestones = new Set<RunEvent['type']>(['queued', 'session_started', 'reply', 'check', 'snapshot_check']);

/** One run's line of progress. */
class Meter {
  private status: RunStatus = initialStatus;
  private calls: ToolCall[] = [];
  private doing = '';

  constructor(readonly run: Run) {}

  take(event: RunEvent): void {
    this.status = applyEvent(this.status, event);
    if (event.type === 'reply') this.calls = toolCallsOf(event.parts);
    if (event.type === 'reply' || event.type === 'tool_running') {
      const call = this.calls[event.type === 'reply' ? 0 : event.index];
      this.doing = call ? describeToolCall(call) : 'no tool call';
    } else if (event.type === 'results' || event.type === 'session_started') {
      this.doing = 'waiting for the agent';
    } else if (['check', 'snapshot_check', 'compacted', 'session_ended', 'ended'].includes(event.type)) {
      this.doing = describeEvent(event);
    }
  }

  line(width: number): string {
    const { phase, turn, usage, spent } = this.status;
    const state = stateOf(this.status);
    const facts = [
      this.run.task.name,
      state === 'running' ? phase : state,
      `turn ${turn}`,
      formatSpend(usage, spent),
      this.doing,
    ];
    return oneLine(facts.filter(Boolean).join(' · '), width);
  }
}

/** Shows live progress on stderr until the runs have ended, and gives them as they ended. */
export async function watch(client: Client, runs: Run[]): Promise<Run[]> {
  const { stderr } = process;
  const screen = stderr.isTTY ? createLogUpdate(stderr, { showCursor: true }) : null;
  const follower = new Follower(client);
  const meters = runs.map((run) => new Meter(run));
  const keep = (line: string): void => (screen ? screen.persist(line) : void stderr.write(`${line}\n`));

  await Promise.all(
    meters.map(async (meter) => {
      const { id, parent } = meter.run;
      let isInherited = parent?.kind === 'fork';
      for await (const event of follower.events(id)) {
        meter.take(event);
        isInherited &&= event.type !== 'forked';
        if (isInherited) continue;
        if (isNoteworthy(event)) keep(`${id}: ${oneLine(describeEvent(event), 600)}`);
        if (event.type === 'paused') keep(`${id}: go on with: proctor resume ${id}`);
        if (screen) screen(meters.map((each) => each.line((stderr.columns || 80) - 1)).join('\n'));
        else if (milestones.has(event.type)) keep(meter.line(160));
      }
    }),
  );
  screen?.clear();
  return Promise.all(runs.map(({ id }) => follower.client.run(id)));
}
