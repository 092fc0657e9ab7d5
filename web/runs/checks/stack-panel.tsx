import type { ReactNode } from 'react';
import type { StackOutcome } from '../../../core/stack/outcome.ts';
import { Output } from '../../components/output.tsx';
import { Panel } from '../../components/page.tsx';
import { type Column, Table } from '../../components/table.tsx';

const columns: Column<StackOutcome['services'][number]>[] = [
  { title: 'Service', cell: ({ name }) => name },
  {
    title: 'State',
    cell: ({ state, exitCode, outOfMemory }) =>
      outOfMemory ? 'out of memory' : state === 'exited' ? `exited with ${exitCode}` : state,
  },
  { title: 'Health', cell: ({ health }) => health ?? 'no health check' },
  { title: 'Restarts', kind: 'number', cell: ({ restarts }) => restarts },
];

/** How the submission's own Compose stack came up, which all of its checks share. */
export function StackPanel({ stack: { failure, unready, services, output } }: { stack: StackOutcome }): ReactNode {
  return (
    <Panel title="The submission's stack">
      <p>{failure?.detail ?? unready ?? 'It was built and started.'}</p>
      {services.length > 0 && <Table label="Services" columns={columns} rows={services} />}
      {output && <Output text={output} lines={20} fromEnd />}
    </Panel>
  );
}
