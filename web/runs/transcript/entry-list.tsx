import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Button } from '../../components/button.tsx';
import type { Entry } from './entries.ts';
import { EventRow } from './event-row.tsx';
import { Turn } from './turn.tsx';

interface Props {
  entries: readonly Entry[];
  isLive: boolean;
  /** The one to go to and mark. */
  turn: number | null;
}

const nearEndPixels = 8;

/** Only the rows in sight exist. It follows a live run until the reader scrolls up. */
export function EntryList({ entries, isLive, turn }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [isFollowing, setFollowing] = useState(isLive && turn === null);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.event.seq ?? index, [entries]),
    estimateSize: (index) => (entries[index]?.event.type === 'reply' ? 150 : 32),
    overscan: 3,
  });
  const height = list.getTotalSize();

  const marked = useMemo(
    () => entries.findLastIndex(({ event }) => event.type === 'reply' && event.runTurn === turn),
    [entries, turn],
  );
  useEffect(() => {
    if (marked === -1) return;
    setFollowing(false);
    list.scrollToIndex(marked, { align: 'start' });
  }, [marked, list]);
  useLayoutEffect(() => {
    if (isFollowing) scroller.current?.scrollTo(0, height);
  }, [isFollowing, height]);

  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: Element): void => {
    const isAtEnd = scrollHeight - scrollTop - clientHeight < nearEndPixels;
    if (!isAtEnd && scrollTop < lastTop.current) setFollowing(false);
    if (isAtEnd && isLive && scrollTop > lastTop.current) setFollowing(true);
    lastTop.current = scrollTop;
  };
  return (
    <div className="entry-list">
      <div ref={scroller} className="scroller" tabIndex={0} onScroll={({ currentTarget }) => onScroll(currentTarget)}>
        <ol style={{ height }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const { event, ...ofTurn } = entries[index] as Entry;
            return (
              <li
                key={key}
                ref={list.measureElement}
                data-index={index}
                data-row={event.type === 'reply' || undefined}
                aria-current={index === marked || undefined}
                aria-posinset={index + 1}
                aria-setsize={entries.length}
                style={{ top: start }}
              >
                {event.type === 'reply' ? <Turn reply={event} {...ofTurn} /> : <EventRow event={event} />}
              </li>
            );
          })}
        </ol>
      </div>
      {isLive && !isFollowing && (
        <Button icon={ArrowDown} onClick={() => setFollowing(true)}>
          Follow
        </Button>
      )}
    </div>
  );
}
