import fc from 'fast-check';
import { expect, test } from 'vitest';
import { list, paragraph } from '../../../core/render/document.ts';
import { updateBlock } from '../../../core/render/generated-block.ts';
import { toMarkdown } from '../../../core/render/markdown.ts';

const update = (document: string, content = 'new\n', block?: string) =>
  updateBlock(document, content, { file: 'README.md', fallback: 'nightly', block });
const begin = '<!-- proctor:begin -->';
const end = '<!-- proctor:end -->';
const named = (name: string, body: string) => `<!-- proctor:begin ${name} -->\n\n${body}\n\n${end}\n`;

test('only the block changes, and it takes the line ending of its marker', () => {
  expect(update(`\ufeff${begin}\r\nold\r\n${end}  \r\nmixed\nlast`, 'a\nb\n')).toBe(
    `\ufeff${begin}\r\n\r\na\r\nb\r\n\r\n${end}  \r\nmixed\nlast`,
  );
});

test("the report's name picks among several blocks, unless another is given", () => {
  const document = (nightly: string, weekly: string) =>
    `${named('nightly', nightly)}${begin}\n${end}\n${named('weekly', weekly)}${named('nightly', nightly)}`;
  expect(update(document('old', 'old'))).toBe(document('new', 'old'));
  expect(update(document('old', 'old'), 'new', 'weekly')).toBe(document('old', 'new'));
});

test.each([
  ['in a code block', `\`\`\`\`md\n\`\`\`\n${begin}\n${end}\n\`\`\`\`\n`],
  ['in a code block of a list', `- ~~~\n  ${begin}\n  ~~~\n`],
  ['in indented code', `    ${begin}\n`],
  ['within a line', `Write \`${begin}\` first.\n\`\`\`x\`\`\`\n`],
])('a marker %s is only text', (_, example) => {
  expect(update(example + named('nightly', 'old'))).toBe(example + named('nightly', 'new'));
});

test.each(['\n', '\r\n'])('a table that a formatter has padded is up to date, and a changed one is not', (newline) => {
  const padded = named('nightly', '| Arm   |  p |\n| ----- | -: |\n| older | -1 |').replaceAll('\n', newline);
  const table = (p: number) => `| Arm | p |\n| --- | ---: |\n| older | ${p} |\n`;
  expect(update(padded, table(-1))).toBe(padded);
  expect(update(padded, table(1))).toContain('| older | 1 |');
});

test.each([
  ['# Title\n', `README.md has no block for this report; add the lines ${begin} and ${end}`],
  [named('weekly', ''), 'or give --block with one of "weekly"'],
  [`text\n${begin}\nmy own words\n`, `line 2: this block is not closed; add ${end}`],
  [`${begin}\nmy own words\n${named('nightly', '')}`, 'line 1: this block is not closed'],
  [`text\n${end}\n`, 'line 2: this block has no start'],
  [`${begin}\n${end}\n${begin}\n${end}\n`, 'lines 1, 3: several blocks have no name'],
])('%j is refused with: %s', (document, message) => {
  expect(() => update(document)).toThrow(message);
});

test('a block that is asked for by name is never the one without', () => {
  expect(() => update(`${begin}\n${end}\n`, 'new', 'weekly')).toThrow('<!-- proctor:begin weekly -->');
});

test('no text in a report can end its block, or hide the end', () => {
  const text = fc.string({ unit: fc.constantFrom(begin, end, '\n', '\r', '```', '~~~', '$&', '@a', ' ', '- ') });
  const property = fc.property(text, (name) => {
    const content = toMarkdown([paragraph(name), ...list([name])]);
    expect(update(update(named('nightly', 'old'), content))).toBe(named('nightly', 'new'));
  });
  fc.assert(property, { seed: 1 });
});
