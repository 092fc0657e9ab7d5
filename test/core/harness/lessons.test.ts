import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addLesson, type Lesson, lessonText, renderLessons } from '../../../core/harness/lessons.ts';

function listOf(texts: string[]): Lesson[] {
  return texts
    .map((text): Lesson => ({ session: 'main', source: 'agent', text: lessonText(text) }))
    .reduce(addLesson, []);
}

const kept = (...texts: string[]): string[] => listOf(texts).map(({ text }) => text);
/** A lesson whose line in lessons.md has so many characters. */
const line = (letter: string, length = 1000): string => letter.repeat(length - '- \n'.length);
const lines = (letters: string): string[] => [...letters].map((letter) => line(letter));

test('up to 6,000 characters nothing goes, not even a duplicate', () => {
  expect(renderLessons(listOf(lines('abcdea')))).toHaveLength(6000);
  expect(kept(...lines('abcdea'))).toEqual(lines('abcdea'));
});

test('past 6,000 characters duplicates go first, and the oldest only if that is not enough', () => {
  expect(kept(...lines('abcdbe'), 'x')).toEqual([...lines('acdbe'), 'x']);
  expect(kept(...lines('abcdef'), 'x')).toEqual([...lines('bcdef'), 'x']);
});

test.each([
  ['Use pnpm.', 'use  PNPM', 1],
  ['caf\u00e9', 'cafe\u0301!', 1],
  ['keep a < b', 'keep a > b', 2],
  ['使用缓存', '不要缓存', 2],
])('%j and %j count as %i', (first, second, count) => {
  const list = kept(line('z'), first, second, ...lines('abcde'));
  expect(list.filter((text) => text.length < 100)).toHaveLength(count);
});

test('whatever is recorded, the list fits, has a line for each lesson, and ends with the newest', () => {
  const text = fc.tuple(fc.constantFrom('a', 'b\n', '😀', 'c \r\n# d'), fc.integer({ min: 1, max: 1500 }));
  const property = fc.property(fc.array(text, { minLength: 1, maxLength: 40, size: 'max' }), (parts) => {
    const texts = parts.map(([unit, count]) => unit.repeat(count));
    const list = listOf(texts);
    const file = renderLessons(list);
    expect(file.length).toBeLessThanOrEqual(6000);
    expect(file.isWellFormed()).toBe(true);
    expect(file.match(/\n/g)).toHaveLength(list.length);
    expect(list.at(-1)?.text).toBe(lessonText(texts.at(-1) ?? ''));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
