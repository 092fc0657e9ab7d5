import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { formatDocument } from '../../cli/format-document.ts';
import { list, paragraph, section, table } from '../../core/render/document.ts';

const names = (items: string[], detail = false) =>
  table(
    items,
    [
      ['Task', (name) => name, 'left'],
      ['Length', (name) => name.length],
    ],
    { detail },
  );

test('columns line up as they are seen, wide characters too', () => {
  expect(formatDocument(section('Tasks', names(['日本語', 'ledger-two']))).split('\n')).toEqual([
    'Tasks',
    'Task        Length',
    '日本語           3',
    'ledger-two      10',
  ]);
});

test('a long name wraps, so that its end can be told from another', () => {
  const text = formatDocument(names([`${'a'.repeat(120)}-one`, `${'a'.repeat(120)}-two`]));
  expect(text).toMatch(/a-one\n.*\n.*a-two$/);
});

test('a long table of details is cut, and says by how much', () => {
  const tasks = Array.from({ length: 25 }, (_, index) => `task-${index}`);
  expect(formatDocument(names(tasks, true))).toMatch(/task-9 +6\n… and 15 more; --json lists them all$/);
  expect(formatDocument(names(tasks))).toContain('task-24');
});

test('whatever the text, no line is wider than the page or has a control character', () => {
  const text = fc.string({
    unit: fc.constantFrom('\x1b[2J', '\r', '\n', '\u202e', '\x9b', ' ', '語語語', 'a'.repeat(40)),
  });
  const property = fc.property(text, (name) => {
    const lines = formatDocument(section(name, paragraph(name), list([name]), names([name]))).split('\n');
    expect(lines.filter((line) => stringWidth(line) > 100 || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
