import { useEffect, useState } from 'react';
import type { RunEvent } from '../../core/events.ts';
import { api } from '../service/session.ts';

export interface RunLog {
  events: readonly RunEvent[];
  /** Why it is not up to date. It is tried again by itself. */
  error: Error | null;
}

const batchMs = 100;
const retryMs = 1000;

/** A run's events as they happen. After a break in the stream, it goes on from the last one that it has. */
export function useRunLog(id: string): RunLog {
  const [log, setLog] = useState<RunLog>({ events: [], error: null });
  useEffect(() => {
    const events: RunEvent[] = [];
    let connection = new AbortController();
    let batch: ReturnType<typeof setTimeout> | undefined;

    function show(error: Error | null): void {
      clearTimeout(batch);
      batch = undefined;
      setLog({ events: [...events], error });
    }

    async function follow(signal: AbortSignal): Promise<void> {
      while (!signal.aborted && events.at(-1)?.type !== 'ended') {
        try {
          for await (const event of api().stream(id, events.at(-1)?.seq, signal)) {
            if (signal.aborted) return;
            events.push(event);
            batch ??= setTimeout(show, batchMs, null);
          }
          show(null);
        } catch (error) {
          if (!signal.aborted) show(error as Error);
        }
        await new Promise((resume) => setTimeout(resume, retryMs));
      }
    }

    // A browser has six connections to one host, and the streams of hidden tabs would take them all.
    function followWhileSeen(): void {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) void follow(connection.signal);
    }

    followWhileSeen();
    document.addEventListener('visibilitychange', followWhileSeen);
    return () => {
      document.removeEventListener('visibilitychange', followWhileSeen);
      connection.abort();
      clearTimeout(batch);
    };
  }, [id]);
  return log;
}
