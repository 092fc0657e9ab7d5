import { styleText } from 'node:util';
import stringWidth from 'string-width';
import type { Block, Document, Table } from '../core/render/document.ts';
import { oneLine } from './output.ts';
import { wrap } from './wrap.ts';

const pageWidth = 100;
const gap = '  ';
const detailsShown = 10;
const longestCell = 300;
const longestParagraph = 4000;
const narrowestColumn = 8;

/** A document for the terminal, within 100 columns. */
export function formatDocument(document: Document): string {
  const parts = document.map((block) => `${format(block)}${block.kind === 'heading' ? '\n' : '\n\n'}`);
  return parts.join('').trimEnd();
}

function format(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return bold(prose(block.text));
    case 'paragraph':
      return (block.strong ? bold : String)(prose(block.text));
    case 'list':
      return cut(block.items, block.detail, (items) => items.map((item) => `- ${prose(item, '  ')}`));
    case 'table':
      return cut(block.rows, block.detail, (rows) => tableLines({ ...block, rows }));
  }
}

function cut<T>(items: readonly T[], isDetail: boolean, linesOf: (shown: readonly T[]) => string[]): string {
  if (!isDetail || items.length <= detailsShown + 1) return linesOf(items).join('\n');
  const rest = `… and ${items.length - detailsShown} more; --json lists them all`;
  return [...linesOf(items.slice(0, detailsShown)), rest].join('\n');
}

function tableLines({ columns, rows }: Table): string[] {
  const cells = [columns.map(({ title }) => title), ...rows].map((row) =>
    row.map((cell) => oneLine(cell, longestCell)),
  );
  const widths = fit(
    columns.map((_, at) => cells.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? '')), 1)),
  );
  const pad = (text: string, at: number): string => {
    const space = ' '.repeat(Math.max(0, (widths[at] ?? 0) - stringWidth(text)));
    return columns[at]?.align === 'right' ? space + text : text + space;
  };
  return cells.flatMap((row) => {
    const wrapped = row.map((cell, at) => wrap(cell, widths[at] ?? 1));
    const height = Math.max(...wrapped.map((lines) => lines.length));
    return Array.from({ length: height }, (_, line) =>
      wrapped
        .map((lines, at) => pad(lines[line] ?? '', at))
        .join(gap)
        .trimEnd(),
    );
  });
}

/** Narrows the widest columns, whose cells then wrap: a cut could make two names look alike. */
function fit(widths: readonly number[]): number[] {
  const capped = (cap: number): number[] => widths.map((width) => Math.min(width, cap));
  const total = (cap: number): number => capped(cap).reduce((sum, width) => sum + gap.length + width);
  let cap = pageWidth;
  while (cap > narrowestColumn && total(cap) > pageWidth) cap -= 1;
  return capped(cap);
}

function prose(text: string, indent = ''): string {
  return wrap(oneLine(text, longestParagraph), pageWidth - indent.length).join(`\n${indent}`);
}

function bold(text: string): string {
  return process.stdout.hasColors?.() ? styleText('bold', text) : text;
}
