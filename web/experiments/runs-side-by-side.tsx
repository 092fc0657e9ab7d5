import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { dollars, seconds, whole } from '../../core/render/figures.ts';
import { formatScore } from '../../core/render/run-figures.ts';
import type { Run } from '../../core/run.ts';
import { useAddress } from '../address.ts';
import { Facts } from '../components/facts.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Output } from '../components/output.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { RunLink } from '../report/run-link.tsx';
import { CheckBadge } from '../runs/badges.tsx';
import { FileDiffs } from '../runs/workspace/changes-view.tsx';
import { api } from '../service/session.ts';

interface Side {
  name: string;
  /** Of a run that has ended. */
  id: string;
}

const checkColumns: Column<Run['checks'][number]>[] = [
  { title: 'Check', cell: ({ id }) => id },
  { title: 'Status', cell: ({ status }) => <CheckBadge status={status} /> },
  { title: 'Why', kind: 'text', cell: ({ detail }) => detail },
];

export function RunsSideBySide({ sides }: { sides: readonly Side[] }): ReactNode {
  return (
    <div className="columns">
      {sides.map((side) => (
        <RunSide key={side.id} {...side} />
      ))}
    </div>
  );
}

function RunSide({ name, id }: Side): ReactNode {
  const run = useQuery({ queryKey: ['ended run', id], queryFn: () => api().run(id) });
  const { file: path } = useAddress().params;
  const changes = useQuery({
    queryKey: ['ended run', id, 'changes', path],
    queryFn: () => api().changes(id, { path }),
  });
  return (
    <Panel title={name} actions={<RunLink id={id} />}>
      <Loaded query={run}>
        {({ score, stopReason, stopDetail, usage, checks }) => (
          <>
            <Facts
              across
              facts={[
                ['Score', formatScore(score)],
                ['Stopped', stopReason],
                ['Turns', whole(usage.turns)],
                ['Time', seconds(usage.workingSeconds)],
                ['Cost', dollars(usage.usd)],
              ]}
            />
            {stopDetail && <Output text={stopDetail} lines={6} />}
            <Table label={`Checks of ${name}`} columns={checkColumns} rows={checks} />
          </>
        )}
      </Loaded>
      <Loaded query={changes}>
        {(loaded) =>
          loaded.files.length > 0 ? (
            <FileDiffs key={path} changes={loaded} />
          ) : (
            <p className="muted">It did not change {path ?? 'any file'}.</p>
          )
        }
      </Loaded>
    </Panel>
  );
}
