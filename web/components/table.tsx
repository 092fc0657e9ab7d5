import './table.css';
import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `number` aligns right. `text` wraps, and `clip` is cut short; both take the room that the others leave. */
  kind?: 'number' | 'text' | 'clip';
  /** Left out on a narrow screen. */
  minor?: boolean;
}

interface Props<Row> {
  /** For those who cannot see what it stands under. */
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf?(row: Row): string;
}

/** A link of the class `row-link` makes its whole row lead there. */
export function Table<Row>({ label, columns, rows, keyOf }: Props<Row>): ReactNode {
  const classOf = ({ kind, minor }: Column<Row>): string => [kind, minor && 'minor'].filter(Boolean).join(' ');
  return (
    // The keyboard must be able to scroll it.
    <div className="table" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, place) => (
              <th key={place} scope="col" className={classOf(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map((column, place) => (
                <td key={place} className={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
