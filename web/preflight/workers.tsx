import type { ReactNode } from 'react';
import { freePlacesOf, type Worker } from '../../core/workers.ts';
import { Badge } from '../components/badge.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';

const columns: Column<Worker>[] = [
  {
    title: 'Worker',
    kind: 'text',
    cell: ({ name, closed }) => (
      <>
        {name}
        {closed && <p className="muted">It takes no run, as {closed}.</p>}
      </>
    ),
  },
  {
    title: 'Status',
    cell: (worker) =>
      worker.closed ? (
        <Badge tone="bad">closed</Badge>
      ) : freePlacesOf(worker) > 0 ? (
        <Badge tone="good">open</Badge>
      ) : (
        <Badge tone="accent">full</Badge>
      ),
  },
  { title: 'Host', kind: 'clip', minor: true, cell: ({ host }) => host },
  { title: 'Sandbox', minor: true, cell: ({ sandbox }) => sandbox ?? <span className="muted">none yet</span> },
  { title: 'Places taken', kind: 'number', cell: ({ taken, places }) => `${taken} of ${places}` },
];

export function Workers({ workers }: { workers: readonly Worker[] }): ReactNode {
  if (workers.length === 0) {
    return (
      <EmptyState title="No worker is running" command="proctor worker">
        Runs wait until there is one. Start it on a machine that can make sandboxes:
      </EmptyState>
    );
  }
  return (
    <Panel title="Workers" flush>
      <Table label="Workers" columns={columns} rows={workers} keyOf={({ name }) => name} />
    </Panel>
  );
}
