import { z } from 'zod';
import { limits } from '../limits.ts';

export const lessonSchema = z.object({
  session: z.string(),
  source: z.enum(['agent', 'judge', 'rescue']),
  text: z.string(),
});
export type Lesson = z.infer<typeof lessonSchema>;

/** One line of bounded length, so that no lesson can push out all the others. */
export function lessonText(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  const longest = limits.lessonCharacters;
  return (line.length > longest ? `${line.slice(0, longest - 1)}…` : line).toWellFormed();
}

/** The text of `lessons.md`. */
export function renderLessons(lessons: readonly Lesson[]): string {
  return lessons.map(({ text }) => `- ${text}\n`).join('');
}

/** Past the limit, duplicates go first and then the oldest. Of duplicates the newest stays, and so lasts longest. */
export function addLesson(lessons: readonly Lesson[], lesson: Lesson): Lesson[] {
  const isOver = (list: readonly Lesson[]): boolean => renderLessons(list).length > limits.lessonsCharacters;
  const all = [...lessons, lesson];
  if (!isOver(all)) return all;
  const gists = all.map(({ text }) => gistOf(text));
  const kept = all.filter(({ text }, index) => gists.lastIndexOf(gistOf(text)) === index);
  while (isOver(kept)) kept.shift();
  return kept;
}

/** Other punctuation counts: `a < b` and `a > b` are different lessons. */
function gistOf(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/[.!]$/, '');
}
