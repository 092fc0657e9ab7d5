import './transcript.css';
import { type ReactNode, useMemo, useState } from 'react';
import { UnreachableError } from '../../../core/errors.ts';
import type { ForkRequest } from '../../../core/fork.ts';
import { useAddress } from '../../address.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { Failure } from '../../components/failure.tsx';
import { CheckField, Filters, SelectField, TextField } from '../../components/fields.tsx';
import { Loading } from '../../components/loaded.tsx';
import { api } from '../../service/session.ts';
import { useNewRun } from '../requests.ts';
import type { RunViewProps } from '../run-page.tsx';
import { Composer } from './composer.tsx';
import { entriesOf, matching } from './entries.ts';
import { EntryList } from './entry-list.tsx';
import { ForkDialog } from './fork-dialog.tsx';
import { Rail } from './rail.tsx';
import { type Surroundings, TurnSurroundings } from './turn.tsx';

export function TranscriptView({ run, log, events }: RunViewProps): ReactNode {
  const address = useAddress();
  const { session, search, all, turn } = address.params;
  const everything = useMemo(() => entriesOf(log.events), [log.events]);
  const entries = useMemo(
    () => matching(everything, { session, search, withHousekeeping: Boolean(all) }),
    [everything, session, search, all],
  );

  const {
    mutate: fork,
    isPending: isForking,
    error,
  } = useNewRun((request: ForkRequest) => api().fork(run.id, request));
  const [turnToFork, setTurnToFork] = useState<number | null>(null);
  const canFork = run.spec.model !== undefined && run.parent?.kind !== 'regrade' && !run.provenance.stateful;
  const [isLive, namesSessions] = [!run.endedAt, run.sessions.length > 1];
  const surroundings = useMemo<Surroundings>(
    () => ({
      runId: run.id,
      isLive,
      namesSessions,
      forking: canFork ? { isPending: isForking, now: (turn) => fork({ turn }), withChanges: setTurnToFork } : null,
    }),
    [run.id, isLive, namesSessions, canFork, isForking, fork],
  );

  return (
    <div className="transcript-view">
      <section className="panel transcript" aria-label="Transcript">
        <header>
          <Filters>
            <TextField
              label="Find"
              type="search"
              value={search ?? ''}
              onChange={(search) => address.set({ search, turn: null })}
            />
            {namesSessions && (
              <SelectField
                label="Session"
                options={[['', 'All'], ...run.sessions.map(({ id }) => id)]}
                value={session ?? ''}
                onChange={(session) => address.set({ session, turn: null })}
              />
            )}
            <CheckField
              label="Every event"
              value={Boolean(all)}
              onChange={(on) => address.set({ all: on ? 1 : null })}
            />
          </Filters>
        </header>
        <Failure error={error ?? (log.error instanceof UnreachableError ? null : log.error)} />
        {entries.length > 0 ? (
          <TurnSurroundings value={surroundings}>
            <EntryList
              key={`${session}\n${search}`}
              entries={entries}
              isLive={isLive}
              turn={turn ? Number(turn) : null}
            />
          </TurnSurroundings>
        ) : search || session ? (
          <EmptyState title="Nothing matches">Clear the search, or choose all sessions.</EmptyState>
        ) : isLive ? (
          <EmptyState title={run.state === 'queued' ? 'Waiting for a place on a worker' : 'No turn yet'}>
            Turns show here as they happen.
          </EmptyState>
        ) : (
          <Loading />
        )}
        {isLive && run.spec.model !== undefined && run.parent?.kind !== 'regrade' && <Composer run={run} />}
      </section>
      <Rail run={run} events={events} />
      {turnToFork !== null && <ForkDialog run={run} turn={turnToFork} onClose={() => setTurnToFork(null)} />}
    </div>
  );
}
