import { describeMeter, isNearlySpent } from '../budget.ts';
import { assumedWindow, charactersPerToken } from '../compaction/size.ts';
import type { NewEvent } from '../events.ts';
import { sessionIds } from '../harness/assignment.ts';
import { lessonText } from '../harness/lessons.ts';
import type { RunRecord } from '../run.ts';
import type { Session } from '../session.ts';
import { metersFor, spentBudget } from '../stopping.ts';
import { stepOf } from '../tasks/task-steps.ts';
import { clip, paragraphs } from '../text.ts';
import { narrate } from '../transcript.ts';
import type { Metering } from '../usage.ts';
import { intervalAfter, nextCheckpoint } from './cadence.ts';
import { readVerdict } from './verdict.ts';

const turnsShown = 10;
const longestPrompt = 48_000;
const longestGuidance = 2000;

export interface Question {
  prompt: string;
  triage: boolean;
}

/** `call` is null, and `text` says why, when the judge could not be asked. */
export interface Answer {
  text: string;
  call: Metering | null;
  seconds?: number;
}

/** Guidance needs a turn to be read in, so a session that cannot go on is not judged. */
export function isCheckpointDue(run: RunRecord, session: Session): boolean {
  const { judge } = run.definition.spec;
  const { assignment, turns, ended } = session;
  if (!judge || ended || assignment.kind === 'plan' || spentBudget(run, assignment.session)) return false;
  return turns.length >= nextCheckpoint(judge.every, session);
}

/** How many characters the judge is sent, at most. */
export function promptRoom({ definition }: RunRecord): number {
  return Math.min(
    ((definition.provenance.judge?.contextWindow ?? assumedWindow) * charactersPerToken) / 2,
    longestPrompt,
  );
}

export function questionFor(run: RunRecord, session: Session, diff: string): Question {
  const { task, definition } = run;
  const room = promptRoom(run);
  const meters = metersFor(run, session.assignment.session);
  const triage = meters.some(isNearlySpent);
  const budget = meters.map((meter) => `${meter.of === 'run' ? 'The run' : 'This session'}: ${describeMeter(meter)}`);
  const { goal, criterion } = aimOf(run, session);
  const last = session.turns.length;
  const sections = {
    task: clip((stepOf(task, session.assignment) ?? task).instruction.trim(), room * 0.15),
    goal: clip(goal, room * 0.1),
    criterion: clip(criterion, room * 0.05),
    budget_used: budget.join('\n'),
    diff_so_far: clip(diff, room * 0.3) || '(no changes)',
    recent_turns: narrate(session, Math.max(1, last - turnsShown + 1), last, room * 0.35),
  };
  const tagged = Object.entries(sections).map(([name, text]) => `<${name}>\n${text}\n</${name}>`);
  return { prompt: paragraphs(...tagged, triage && definition.prompts.triage), triage };
}

function aimOf({ status }: RunRecord, { assignment }: Session): { goal: string; criterion: string } {
  const subtask = status.plan?.subtasks.find(({ id }) => id === assignment.subtask);
  if (subtask) return subtask;
  return (assignment.rescues ?? assignment.session) === sessionIds.fix(assignment.wave)
    ? { goal: "Repair the merge of other sessions' work.", criterion: 'No conflict is left, and the merged work runs.' }
    : { goal: 'Complete the whole task.', criterion: 'Everything that the task asks for is there, and works.' };
}

/** The checkpoint, and the lesson that it teaches. They are written together, so neither is ever lost or doubled. */
export function checkpointEvents(run: RunRecord, session: Session, question: Question, answer: Answer): NewEvent[] {
  const { spec, prompts } = run.definition;
  const { text, call, seconds } = answer;
  const read = call ? readVerdict(text) : ({ verdict: 'failed', guidance: '' } as const);
  const { verdict } = read;
  const guidance = verdict === 'off_track' ? clip(read.guidance, longestGuidance) : '';
  const injected =
    verdict === 'off_track' ? paragraphs(prompts.guidance, guidance, question.triage && prompts.triage) : null;
  const verdicts = [...session.checkpoints.map((checkpoint) => checkpoint.verdict), verdict];
  const interval = intervalAfter(spec.judge ? spec.judge.every : 0, verdicts);
  const where = { session: session.assignment.session };
  return [
    {
      type: 'checkpoint',
      ...where,
      turn: session.turns.length,
      verdict,
      ...question,
      answer: text,
      injected,
      interval,
      call,
      seconds,
    },
    ...(guidance && spec.lessons
      ? [{ type: 'lesson', ...where, source: 'judge', text: lessonText(guidance) } as const]
      : []),
  ];
}
