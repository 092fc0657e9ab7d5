import { styleText } from 'node:util';
import { showControls } from '../core/render/controls.ts';

export const exitCodes = { gate: 1, badInput: 2, infrastructure: 3 } as const;

export const output = { json: false };

/** Prints a command's one result: the value itself under `--json`, and otherwise its rendering. */
export function print<T>(value: T, render: (value: T) => string): void {
  process.stdout.write(`${output.json ? toJson(value, 2) : render(value)}\n`);
}

/** Progress and errors, which stay off stdout. */
export function note(text: string): void {
  process.stderr.write(`${safe(text)}\n`);
}

export function toJson(value: unknown, indent?: number): string {
  return showControls(JSON.stringify(value, null, indent));
}

/** Tasks, models and commands choose this text, so its control characters are shown and not obeyed. */
export function safe(text: string): string {
  return showControls(text.replaceAll('\r\n', '\n'));
}

/** Safe, on one line, and no longer than `width`. */
export function oneLine(text: string, width = 100): string {
  const characters = [
    ...safe(
      text
        .replace(/\s+/g, ' ')
        .trim()
        .slice(0, width * 8),
    ),
  ];
  return characters.length > width ? `${characters.slice(0, width - 1).join('')}…` : characters.join('');
}

const colours: Record<string, 'green' | 'yellow' | 'red'> = {
  PASS: 'green',
  ok: 'green',
  degraded: 'yellow',
  NOT_ATTEMPTED: 'yellow',
  SKIPPED: 'yellow',
  INFRA: 'yellow',
  FAIL: 'red',
  fatal: 'red',
  errored: 'red',
};

/** Aligned columns, in which every cell is made safe and a status gets its colour. */
export function table(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell), 400)));
  const widthOf = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = (cells[0] ?? []).map((_, column) => widthOf(column));
  const paint = (cell: string, column: number): string => {
    const padded = cell.padEnd(widths[column] ?? 0);
    const colour = Object.hasOwn(colours, cell) && colours[cell];
    return colour && process.stdout.hasColors?.() ? styleText(colour, padded) : padded;
  };
  return cells.map((row) => row.map(paint).join('  ').trimEnd()).join('\n');
}
