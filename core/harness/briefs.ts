/** The first message of each kind of session. What sessions share comes first, so that a provider can cache it. */
import { type Budget, describeLimit, metersOf, nothingSpent } from '../budget.ts';
import { eventsOfType } from '../events.ts';
import type { RunRecord } from '../run.ts';
import type { PlanOptions } from '../run-spec.ts';
import { latestOf } from '../session-status.ts';
import { paragraphs } from '../text.ts';
import { sessionIds } from './assignment.ts';
import { renderLessons } from './lessons.ts';
import type { Plan, Subtask } from './plan.ts';

const conflictsListed = 50;

const granularities = {
  fine: 'fine. Make many small subtasks, about 8 to 15, each a single change.',
  medium: 'medium. Make about 3 to 7 subtasks, each one feature or layer.',
  coarse: 'coarse. Make 2 or 3 large subtasks.',
} as const;

export function plannerBrief(
  run: RunRecord,
  { granularity = 'medium', parallelism = 0 }: PlanOptions,
  budget: Budget,
): string {
  return paragraphs(
    opening(run, 'planner'),
    `Granularity: ${granularities[granularity]}`,
    `Parallelism: ${parallelism}, on a scale from 0 to 1. ${parallelismAdvice(parallelism)}`,
    `You have at most ${metersOf(budget, nothingSpent).map(describeLimit).join(', ')}.`,
  );
}

function parallelismAdvice(parallelism: number): string {
  if (parallelism < 1 / 3) return 'Prefer a chain, in which each subtask builds on the one before.';
  if (parallelism < 2 / 3) return 'Leave subtasks independent where they touch different files.';
  return 'Cut the work so that as many subtasks as possible are independent and touch different files.';
}

export function subtaskBrief(run: RunRecord, subtask: Subtask): string {
  const handOvers = [...new Set(subtask.deps)].map((id) =>
    paragraphs(`### ${id}`, handOver(run, sessionIds.subtask(id))),
  );
  return paragraphs(
    opening(run, 'subtask'),
    `## Your subtask: ${subtask.id}`,
    entry(subtask),
    handOvers.length > 0 && paragraphs('## Hand-overs from the subtasks that yours needs', ...handOvers),
    ...repairs(run, { onlyUnfinished: true }),
    lessonsSection(run),
  );
}

export function integrationBrief(run: RunRecord, plan: Plan): string {
  return paragraphs(opening(run, 'integration'), workDone(run, plan.subtasks), ...repairs(run), lessonsSection(run));
}

export function fixBrief(run: RunRecord, plan: Plan, wave: number): string {
  const merged = plan.subtasks.filter(({ id }) => plan.waves[wave - 1]?.includes(id));
  return paragraphs(opening(run, 'fix'), ...troublesOf(run, wave), workDone(run, merged), lessonsSection(run));
}

/** A section for a wave's conflicts and one for its failed smoke command, where it has them. */
export function troublesOf({ events }: RunRecord, wave: number): string[] {
  const conflicts = eventsOfType(events, 'merged').find((merge) => merge.wave === wave)?.conflicts ?? [];
  const smoke = eventsOfType(events, 'smoke').find((result) => result.wave === wave && !result.passed);
  const lines = conflicts
    .slice(0, conflictsListed)
    .map(({ path, subtasks, detail }) => `- ${JSON.stringify(path)}, changed by ${subtasks.join(' and ')}: ${detail}`);
  if (conflicts.length > lines.length) lines.push(`- and ${conflicts.length - lines.length} more`);
  return [
    ...(lines.length > 0 ? [paragraphs('## Merge conflicts', lines.join('\n'))] : []),
    ...(smoke ? [paragraphs('## The smoke command fails', `$ ${smoke.command}\n${smoke.output.trimEnd()}`)] : []),
  ];
}

/** How each fix session ended, and for one that did not finish, what it was to repair. */
function repairs(run: RunRecord, { onlyUnfinished = false } = {}): string[] {
  const { sessions } = run.status;
  return sessions.flatMap(({ id, kind, wave }) => {
    const isDone = latestOf(sessions, id)?.stopReason === 'done';
    if (kind !== 'fix' || (isDone && onlyUnfinished)) return [];
    const left = isDone ? [] : ['It was given what follows, which may still be so.', ...troublesOf(run, wave)];
    return paragraphs(`## The repair of wave ${wave}'s merge`, handOver(run, id), ...left);
  });
}

export function lessonsSection({ definition: { prompts }, status: { lessons } }: RunRecord): string | false {
  return lessons.length > 0 && paragraphs('## lessons.md', prompts.lessons, renderLessons(lessons).trimEnd());
}

function opening({ task, definition }: RunRecord, part: 'planner' | 'subtask' | 'integration' | 'fix'): string {
  return paragraphs('# The task', task.instruction.trimEnd(), '# Your part', definition.prompts[part]);
}

function workDone(run: RunRecord, subtasks: readonly Subtask[]): string {
  const each = subtasks.map((subtask) =>
    paragraphs(`### ${subtask.id}`, entry(subtask), handOver(run, sessionIds.subtask(subtask.id))),
  );
  return paragraphs('## The subtasks, and their hand-overs', ...each);
}

function entry({ goal, criterion }: Subtask): string {
  return `Goal: ${goal}\nDone when: ${criterion}`;
}

/** A session that did not finish left no summary, and its successors must not take its work for done. */
function handOver({ status }: RunRecord, session: string): string {
  const { stopReason, stopDetail } = latestOf(status.sessions, session) ?? {};
  return stopReason === 'done' || stopReason === 'partial' || stopReason === 'blocked'
    ? `Hand-over (${stopReason}): ${stopDetail}`
    : `No hand-over. Its session was stopped (${stopReason}: ${stopDetail}), so its work may be incomplete.`;
}
