import type { ReactNode } from 'react';
import type { Exclusion, Leaderboard } from '../../core/leaderboard/shapes.ts';
import { section, table } from '../../core/render/document.ts';
import { count, shortHash } from '../../core/render/figures.ts';
import { Disclosure } from '../components/disclosure.tsx';
import { Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { Sections } from '../report/blocks.tsx';
import { LongTable } from '../report/long-table.tsx';
import { RunLink } from '../report/run-link.tsx';
import { labelOf } from './ranking.tsx';

/** The set-ups and the runs that are not ranked, and why. */
export function Exclusions({ board }: { board: Leaderboard }): ReactNode {
  const incomplete = table(board.overall.incomplete, [
    ['Set-up', ({ setup }) => labelOf(board, setup), 'left'],
    ['Hash', ({ setup }) => shortHash(setup), 'left'],
    ['Tasks missing', ({ missingTasks }) => missingTasks],
  ]);
  const columns: Column<Exclusion['runs'][number]>[] = [
    { title: 'Run', cell: ({ id }) => <RunLink id={id} /> },
    { title: 'Task', kind: 'clip', cell: ({ task }) => task },
    { title: 'Detail', kind: 'text', cell: ({ detail }) => detail },
  ];
  return (
    <>
      <Sections document={section('Not ranked overall, for lack of shared tasks', incomplete)} />
      {board.excluded.length > 0 && (
        <Panel title="Excluded" flush>
          {board.excluded.map(({ reason, description, count: runs, runs: newest }) => (
            <Disclosure key={reason} asRow summary={`${count(runs, 'run')}: ${description}`}>
              <LongTable label="The newest of them" columns={columns} rows={newest} />
            </Disclosure>
          ))}
        </Panel>
      )}
    </>
  );
}
