import { useMutation } from '@tanstack/react-query';
import { FileArchive, FolderOpen } from 'lucide-react';
import { type ChangeEvent, type ReactNode, useRef, useState } from 'react';
import { InputError, messageOf, UnauthorizedError, UnreachableError } from '../../core/errors.ts';
import { groupBy } from '../../core/group-by.ts';
import type { Imported } from '../../core/results/format.ts';
import { Badge } from '../components/badge.tsx';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Failure } from '../components/failure.tsx';
import { Page, Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { LongTable } from '../report/long-table.tsx';
import { RunLink } from '../report/run-link.tsx';
import { api } from '../service/session.ts';
import { asArchive, type Found, resultsInFolder } from './find-results.ts';

interface Transfer extends Found {
  outcome: Imported['outcome'] | 'failed' | 'waiting';
  id?: string;
  problem?: string;
}

const words = { failed: 'failed', waiting: 'waiting', imported: 'imported', present: 'already there' };
const tones = { failed: 'bad', waiting: 'neutral', imported: 'good', present: 'neutral' } as const;

const columns: Column<Transfer>[] = [
  { title: 'Outcome', cell: ({ outcome }) => <Badge tone={tones[outcome]}>{words[outcome]}</Badge> },
  { title: 'Run', kind: 'text', cell: ({ id, problem }) => (id ? <RunLink id={id} /> : problem) },
  { title: 'From', kind: 'clip', cell: ({ path }) => <span title={path}>{path}</span> },
];

export function ImportPage(): ReactNode {
  const [transfers, setTransfers] = useState<Transfer[]>([]);
  const [folderInput, archiveInput] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const importing = useMutation({ mutationFn: (all: Transfer[]) => importEach(all, setTransfers) });
  const take = ({ target }: ChangeEvent<HTMLInputElement>, find: (files: File[]) => Found[]): void => {
    importing.mutate(find([...(target.files ?? [])]).map((found) => ({ ...found, outcome: 'waiting' })));
    // Or choosing the same again would be no change.
    target.value = '';
  };
  const actions = (
    <>
      <Button icon={FileArchive} busy={importing.isPending} onClick={() => archiveInput.current?.click()}>
        Choose archives
      </Button>
      <Button kind="primary" icon={FolderOpen} busy={importing.isPending} onClick={() => folderInput.current?.click()}>
        Choose a folder
      </Button>
    </>
  );
  const tally = [...groupBy(transfers, ({ outcome }) => words[outcome])].map(
    ([word, { length }]) => `${length} ${word}`,
  );
  const failuresFirst = transfers.toSorted((a, b) => Number(b.outcome === 'failed') - Number(a.outcome === 'failed'));
  return (
    <Page
      title="Import"
      summary="Stores runs that an installation exported, and leaves alone those that are here already."
      actions={actions}
    >
      <input
        ref={archiveInput}
        hidden
        type="file"
        multiple
        onChange={(event) => take(event, (files) => files.map(asArchive))}
      />
      <input
        ref={folderInput}
        hidden
        type="file"
        {...{ webkitdirectory: '' }}
        onChange={(event) => take(event, resultsInFolder)}
      />
      <Failure error={importing.error} retry={() => importing.mutate(transfers)} />
      {transfers.length > 0 ? (
        <Panel title="Runs" actions={<span role="status">{tally.join(', ')}</span>} flush>
          <LongTable label="Runs" columns={columns} rows={failuresFirst} />
        </Panel>
      ) : (
        <EmptyState title="Choose what to import" command="proctor export --experiment NAME --out results">
          A result folder, a folder that holds some, or runs as tar.gz files. They then count on the leaderboard and in
          comparisons. On the other installation, this makes them:
        </EmptyState>
      )}
    </Page>
  );
}

/** Goes on after a run that is refused, and stops if the service is away, so that the rest can be tried again. */
async function importEach(given: readonly Transfer[], report: (transfers: Transfer[]) => void): Promise<void> {
  const transfers = [...given];
  report([...transfers]);
  if (transfers.length === 0) throw new InputError('there is no result folder here; make some with: proctor export');
  for (const [at, transfer] of given.entries()) {
    if (transfer.outcome !== 'waiting') continue;
    try {
      transfers[at] = { ...transfer, ...(await api().results.import(await transfer.pack())) };
    } catch (error) {
      if (error instanceof UnreachableError || error instanceof UnauthorizedError) throw error;
      transfers[at] = { ...transfer, outcome: 'failed', problem: messageOf(error) };
    }
    report([...transfers]);
  }
}
