/** A page in no particular format. All of its text is plain: it is for each renderer to keep it so. */
export type Document = readonly Block[];

export type Block =
  | { kind: 'heading'; text: string }
  | { kind: 'paragraph'; text: string; strong: boolean }
  | { kind: 'list'; items: readonly string[]; detail: boolean }
  | Table;

export interface Table {
  kind: 'table';
  columns: readonly { title: string; align: 'left' | 'right' }[];
  rows: readonly (readonly string[])[];
  /** Grows with the data, so that a format with little room may show only its start. */
  detail: boolean;
}

/** A title, the cell for an item, and the alignment, which is that of a number unless it is given. */
export type Column<T> = readonly [title: string, cell: (item: T) => string | number | null, align?: 'left'];

export function paragraph(text: string, { strong = false } = {}): Block {
  return { kind: 'paragraph', text, strong };
}

export function list(items: readonly string[], { detail = false } = {}): Block[] {
  return items.length > 0 ? [{ kind: 'list', items, detail }] : [];
}

/** Leaves out each column that has no value, and is nothing if only the first is left. */
export function table<T>(items: readonly T[], columns: readonly Column<T>[], { detail = false } = {}): Block[] {
  const filled = columns.filter(([, cell]) => items.some((item) => cell(item) !== null));
  if (filled.length < 2) return [];
  const rows = items.map((item) => filled.map(([, cell]) => String(cell(item) ?? '')));
  return [
    { kind: 'table', columns: filled.map(([title, , align]) => ({ title, align: align ?? 'right' })), rows, detail },
  ];
}

/** Nothing, if there is nothing to put under the heading. */
export function section(title: string, ...blocks: (Block | readonly Block[])[]): Block[] {
  const body = blocks.flat();
  return body.length > 0 ? [{ kind: 'heading', text: title }, ...body] : [];
}
