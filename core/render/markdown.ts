import { singleLine } from './controls.ts';
import type { Block, Document, Table } from './document.ts';

const wordOrMarkup = /([\w.+\-/:@#%=?]+)|[\\*[\]|~$`<>&]/g;
/** GitHub makes links, mentions and emoji of these even when they are escaped, but never inside code. */
const linkLike = /:\/\/|www\.|(?<![a-z\d])@\w|@[\w-]*\.[\w.-]|#\d|:[\w+-]+:/i;
const entities = new Map(Object.entries({ '`': '&#96;', '<': '&lt;', '>': '&gt;', '&': '&amp;' }));

/** GitHub's Markdown. Its headings are of the third level, to sit within a section of another document. */
export function toMarkdown(document: Document): string {
  return `${document.map(markdownOf).join('\n\n')}\n`;
}

function markdownOf(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `### ${inline(block.text)}`;
    case 'paragraph':
      return block.strong ? `**${inline(block.text)}**` : atLineStart(block.text);
    case 'list':
      return block.items.map((item) => `- ${atLineStart(item)}`).join('\n');
    case 'table':
      return tableOf(block);
  }
}

function tableOf({ columns, rows }: Table): string {
  return [
    columns.map(({ title }) => inline(title)),
    columns.map(({ align }) => (align === 'right' ? '---:' : '---')),
    ...rows.map((row) => row.map(inline)),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function inline(text: string): string {
  return singleLine(text).replace(wordOrMarkup, (markup, word?: string) => {
    if (word === undefined) return entities.get(markup) ?? `\\${markup}`;
    return linkLike.test(word) ? `\`${word}\`` : word.replace(/#|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
  });
}

/** Here a dash or a number could also begin a list. */
function atLineStart(text: string): string {
  return inline(text).replace(/^[-+]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}
