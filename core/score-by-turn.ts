import { z } from 'zod';
import { type CheckRecord, checkStatusSchema } from './check.ts';
import type { EventOf, RunEvent } from './events.ts';
import { recordsOf } from './gradings.ts';
import type { RunRecord } from './run.ts';
import { runStateSchema, stateOf } from './run-status.ts';
import { accountFor, isMeasured, score } from './score.ts';

const pointSchema = z.object({
  turn: z.int().describe("Counted over all sessions; 0 is the starting state, and a merge has its wave's last turn"),
  session: z.string().nullable().describe('Null for the starting state and for a merge'),
  snapshot: z.string(),
  percent: z.number().nullable().describe('Null until every check of the snapshot has been measured'),
  checks: z.array(z.object({ id: z.string(), status: checkStatusSchema, earned: z.number() })),
  won: z.array(z.string()).describe('The checks that earn more than in the snapshot that this one was made from'),
  lost: z
    .array(z.string())
    .describe('Those that earn less; at a merge, less than before its wave or in any subtask of it'),
});

export const scoreByTurnSchema = z
  .object({
    run: z.string(),
    gradedBy: z.string().describe('The run that does the grading, which can be watched, paused or cancelled'),
    state: runStateSchema.describe('Of that run'),
    points: z.array(pointSchema).describe('The starting state, each turn that changed the workspace, and each merge'),
  })
  .meta({ id: 'ScoreByTurn' });
export type ScoreByTurn = z.infer<typeof scoreByTurnSchema>;

interface Change {
  turn: number;
  session: string | null;
  snapshot: string;
  before: string | null;
  /** The snapshots that a merge joined. */
  branches?: string[];
}

/** Each state that a run's workspaces went through. */
export function changesOf(events: readonly RunEvent[]): Change[] {
  const changes: Change[] = [];
  const tips = new Map<string, string>();
  const waveStarts = new Map<number, string | null>();
  const subtasks = new Map<string, EventOf<'session_assigned'>>();
  let turn = 0;
  for (const event of events) {
    if (event.type === 'reply') turn = event.runTurn;
    if (event.type === 'session_assigned' && event.kind === 'subtask') waveStarts.set(event.wave, event.from);
    // A rescue replaces the session that it rescues.
    if (event.type === 'session_assigned' && event.subtask) subtasks.set(event.subtask, event);
    if (event.type === 'session_started' && changes.length === 0) {
      changes.push({ turn: 0, session: null, snapshot: event.snapshot, before: null });
    }
    if (event.type === 'results') {
      const { runTurn, session, snapshot } = event;
      changes.push({ turn: runTurn, session, snapshot, before: tips.get(session) ?? null });
    }
    // What an external agent did after its last call.
    if (event.type === 'exited') {
      const { session, snapshot } = event;
      changes.push({ turn, session, snapshot, before: tips.get(session) ?? null });
    }
    if (event.type === 'merged') {
      const ofWave = [...subtasks.values()].filter(({ wave }) => wave === event.wave);
      const branches = ofWave.flatMap(({ session }) => tips.get(session) ?? []);
      const before = waveStarts.get(event.wave) ?? changes[0]?.snapshot ?? null;
      changes.push({ turn, session: null, snapshot: event.snapshot, before, branches });
    }
    if (event.type === 'session_started' || event.type === 'results' || event.type === 'exited')
      tips.set(event.session, event.snapshot);
  }
  return changes.filter(({ snapshot, before }) => snapshot !== before).sort((a, b) => a.turn - b.turn);
}

/** Lays the verdicts that a regrade has reached so far along the turns of the run that it grades. */
export function scoreByTurn(run: { id: string; events: readonly RunEvent[] }, regrade: RunRecord): ScoreByTurn {
  const { task, status, events } = regrade;
  const measured = (snapshot: string | null): CheckRecord[] => {
    const records = snapshot ? recordsOf(events, snapshot === status.snapshots?.last ? undefined : snapshot) : [];
    return records.filter((record) => isMeasured(record.status)).length === task.checks.length
      ? accountFor(task.checks, records)
      : [];
  };
  const points = changesOf(run.events).map(({ before, branches = [], ...point }) => {
    const now = measured(point.snapshot);
    const moved = (direction: number, from: CheckRecord[][]): string[] =>
      now
        .filter(({ earned }, index) =>
          from.some((earlier) => Math.sign(earned - (earlier[index]?.earned ?? earned)) === direction),
        )
        .map(({ id }) => id);
    const [won, lost] = [moved(1, [measured(before)]), moved(-1, [before, ...branches].map(measured))];
    const checks = now.map(({ id, status, earned }) => ({ id, status, earned }));
    return { ...point, percent: score(now).percent, checks, won, lost };
  });
  return { run: run.id, gradedBy: regrade.definition.id, state: stateOf(status), points };
}
