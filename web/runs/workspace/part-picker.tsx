import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { RunEvent } from '../../../core/events.ts';
import type { Run } from '../../../core/run.ts';
import type { WorkPart } from '../../../core/run-files.ts';
import { changesOf } from '../../../core/score-by-turn.ts';
import { useAddress } from '../../address.ts';
import { Button } from '../../components/button.tsx';
import { SelectField } from '../../components/fields.tsx';

/** The part of the work that the address names. */
export function usePart(): WorkPart {
  const { subtask, session, turn } = useAddress().params;
  return { subtask, session, turn: turn === undefined ? undefined : Number(turn) };
}

/** For a query of the workspace. A turn and an ended run never change, and reading snapshots is too much work to do often. */
export function freshness(
  { endedAt }: Run,
  { turn }: WorkPart,
): { staleTime: number; refetchInterval: number | false } {
  return endedAt || turn ? { staleTime: Infinity, refetchInterval: false } : { staleTime: 0, refetchInterval: 5000 };
}

export function PartPicker({
  label,
  run,
  events,
}: {
  label: string;
  run: Run;
  events: readonly RunEvent[];
}): ReactNode {
  const address = useAddress();
  const part = usePart();
  const turns = useMemo(
    () => [...new Set(changesOf(events).flatMap(({ turn, session }) => (session && turn ? turn : [])))],
    [events],
  );
  const others = run.sessions.length > 1 ? run.sessions.filter(({ subtask }) => !subtask) : [];
  const options = [
    ...(run.plan?.subtasks.map(({ id }) => `subtask ${id}`) ?? []),
    ...others.map(({ id }) => `session ${id}`),
    ...turns.map((turn) => `turn ${turn}`),
  ];
  const choose = (choice: string): void => {
    const [kind = '', name] = choice.split(' ');
    address.set({ subtask: null, session: null, turn: null, file: null, [kind]: name });
  };
  const step = (to: number | undefined) => ({ busy: to === undefined, onClick: () => choose(`turn ${to}`) });
  const { turn: now } = part;
  return (
    <>
      <SelectField
        label={label}
        options={[['', 'the whole run'], ...options]}
        value={
          Object.entries(part)
            .find(([, name]) => name !== undefined)
            ?.join(' ') ?? ''
        }
        onChange={choose}
      />
      {now !== undefined && (
        <span className="row">
          <Button icon={ChevronLeft} label="Earlier turn" {...step(turns.findLast((turn) => turn < now))} />
          <Button icon={ChevronRight} label="Later turn" {...step(turns.find((turn) => turn > now))} />
        </span>
      )}
    </>
  );
}
