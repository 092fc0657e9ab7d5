import { type ComponentProps, type ReactNode, use } from 'react';
import { Table } from '../components/table.tsx';
import { useMore } from '../components/use-more.tsx';
import { Standalone } from './standalone.ts';

const firstRows = 20;
const furtherRows = 500;

/** A table that grows with the data, and shows its start until more is asked for. A file has all of it. */
export function LongTable<Row>({ rows, ...table }: ComponentProps<typeof Table<Row>>): ReactNode {
  const [shown, more] = useMore(rows, furtherRows, 'row', use(Standalone) ? rows.length : firstRows);
  return (
    <>
      <Table rows={shown} {...table} />
      {more && <div className="more-rows">{more}</div>}
    </>
  );
}
