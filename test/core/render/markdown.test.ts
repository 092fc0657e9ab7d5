import { expect, test } from 'vitest';
import { list, paragraph, section, table } from '../../../core/render/document.ts';
import { toMarkdown } from '../../../core/render/markdown.ts';

test('a document has its blocks, and no empty column or section', () => {
  const arms = table(
    ['old'],
    [
      ['Arm', (name) => name, 'left'],
      ['Cost', () => null],
      ['Runs', () => 0],
    ],
  );
  const document = [paragraph('Higher.', { strong: true }), ...section('Arms', arms), ...section('Warnings', list([]))];
  expect(toMarkdown(document)).toBe('**Higher.**\n\n### Arms\n\n| Arm | Runs |\n| --- | ---: |\n| old | 0 |\n');
});

test.each([
  ['gpt-4.1_mini, 50% (v2)', 'gpt-4.1_mini, 50% (v2)'],
  ['<img src=x onerror=alert(1)> &amp;', '&lt;img src=x onerror=alert(1)&gt; &amp;amp;'],
  ['![a](b)', '!\\[a\\](b)'],
  ['a|b\\|c', 'a\\|b\\\\\\|c'],
  ['__proto__ *a* ~b~ `c` $d$', '\\_\\_proto\\_\\_ \\*a\\* \\~b\\~ &#96;c&#96; \\$d\\$'],
  ['a\n\n# b\x1b[2J', 'a \\# b\\\\u001b\\[2J'],
  ['@team #12 https://a.example :tada:', '`@team` `#12` `https://a.example` `:tada:`'],
  ['- a', '\\- a'],
  ['1. a', '1\\. a'],
])('%j stays text', (text, markdown) => {
  expect(toMarkdown([paragraph(text)])).toBe(`${markdown}\n`);
});
