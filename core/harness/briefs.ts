/** The first message of each kind of session. What sessions share comes first, so that a provider can cache it. */
import type { EventOf } from '../events.ts';
import type { RunRecord } from '../run.ts';
import type { PlanOptions } from '../run-spec.ts';
import { latestOf } from '../session-status.ts';
import { paragraphs } from '../text.ts';
import { type Conflict, sessionIds } from './assignment.ts';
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
  turns: number,
): string {
  return paragraphs(
    opening(run, 'planner'),
    `Granularity: ${granularities[granularity]}`,
    `Parallelism: ${parallelism}, on a scale from 0 to 1. ${parallelismAdvice(parallelism)}`,
    `You have at most ${turns} turns.`,
  );
}

function parallelismAdvice(parallelism: number): string {
  if (parallelism < 1 / 3) return 'Prefer a chain, in which each subtask builds on the one before.';
  if (parallelism < 2 / 3) return 'Leave subtasks independent where they touch different files.';
  return 'Cut the work so that as many subtasks as possible are independent and touch different files.';
}

export function subtaskBrief(run: RunRecord, subtask: Subtask): string {
  const handOvers = [...new Set(subtask.deps)].map((id) => paragraphs(`### ${id}`, handOver(run, id)));
  return paragraphs(
    opening(run, 'subtask'),
    `## Your subtask: ${subtask.id}`,
    entry(subtask),
    handOvers.length > 0 && paragraphs('## Hand-overs from the subtasks that yours needs', ...handOvers),
    lessonsSection(run),
  );
}

export function integrationBrief(run: RunRecord, plan: Plan): string {
  return paragraphs(opening(run, 'integration'), workDone(run, plan.subtasks), lessonsSection(run));
}

export function fixBrief(
  run: RunRecord,
  plan: Plan,
  { wave, conflicts, smoke }: { wave: number; conflicts: readonly Conflict[]; smoke?: EventOf<'smoke'> },
): string {
  const lines = conflicts
    .slice(0, conflictsListed)
    .map(({ path, subtasks, detail }) => `- ${JSON.stringify(path)}, changed by ${subtasks.join(' and ')}: ${detail}`);
  if (conflicts.length > lines.length) lines.push(`- and ${conflicts.length - lines.length} more`);
  const merged = plan.subtasks.filter(({ id }) => plan.waves[wave - 1]?.includes(id));
  return paragraphs(
    opening(run, 'fix'),
    lines.length > 0 && paragraphs('## Merge conflicts', lines.join('\n')),
    smoke && paragraphs('## The smoke command fails', `$ ${smoke.command}\n${smoke.output.trimEnd()}`),
    workDone(run, merged),
    lessonsSection(run),
  );
}

export function lessonsSection({ definition: { prompts }, status: { lessons } }: RunRecord): string | false {
  return lessons.length > 0 && paragraphs('## lessons.md', prompts.lessons, renderLessons(lessons).trimEnd());
}

function opening({ task, definition }: RunRecord, part: 'planner' | 'subtask' | 'integration' | 'fix'): string {
  return paragraphs('# The task', task.instruction.trimEnd(), '# Your part', definition.prompts[part]);
}

function workDone(run: RunRecord, subtasks: readonly Subtask[]): string {
  const each = subtasks.map((subtask) => paragraphs(`### ${subtask.id}`, entry(subtask), handOver(run, subtask.id)));
  return paragraphs('## The subtasks, and their hand-overs', ...each);
}

function entry({ goal, criterion }: Subtask): string {
  return `Goal: ${goal}\nDone when: ${criterion}`;
}

/** A session that did not finish left no summary, and its successors must not take its work for done. */
function handOver({ status }: RunRecord, subtask: string): string {
  const { stopReason, stopDetail } = latestOf(status.sessions, sessionIds.subtask(subtask)) ?? {};
  return stopReason === 'done' || stopReason === 'partial' || stopReason === 'blocked'
    ? `Hand-over (${stopReason}): ${stopDetail}`
    : `No hand-over. Its session was stopped (${stopReason}: ${stopDetail}), so its work may be incomplete.`;
}
