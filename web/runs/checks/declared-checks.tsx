import type { ReactNode } from 'react';
import type { CheckDefinition } from '../../../core/checks/check-definition.ts';
import { Panel } from '../../components/page.tsx';
import { type Column, Table } from '../../components/table.tsx';

const columns: Column<CheckDefinition>[] = [
  {
    title: 'Check',
    kind: 'text',
    cell: ({ id, needs }) => (
      <>
        {id} {needs.length > 0 && <span className="muted">needs {needs.join(', ')}</span>}
      </>
    ),
  },
  { title: 'Kind', cell: ({ kind }) => kind },
  { title: 'Weight', kind: 'number', cell: ({ weight }) => weight },
];

/** Checks as their task declares them. */
export function DeclaredChecks({ title, checks }: { title: string; checks: readonly CheckDefinition[] }): ReactNode {
  return (
    <Panel title={title} flush>
      <Table label={title} columns={columns} rows={checks} keyOf={({ id }) => id} />
    </Panel>
  );
}
