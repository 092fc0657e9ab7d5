import { type ReactNode, useEffect, useRef } from 'react';
import { UnreachableError } from '../../core/errors.ts';
import { Notice } from '../components/notice.tsx';
import { queryClient } from '../service/query-client.ts';
import { useService } from '../service/use-service.ts';

/** Shows while the service is away, and brings every view up to date when it is back. */
export function OutageBanner(): ReactNode {
  const { errorUpdatedAt, dataUpdatedAt, error } = useService();
  // A query that has never had data forgets its error during each new try.
  const isAway = errorUpdatedAt > dataUpdatedAt;
  const wasAway = useRef(false);
  useEffect(() => {
    if (wasAway.current && !isAway) void queryClient.invalidateQueries();
    wasAway.current = isAway;
  }, [isAway]);

  return (
    <div className="outage" role="status">
      {isAway && (
        <Notice tone="warn" title="The service is not answering.">
          {error && !(error instanceof UnreachableError) && `It says: ${error.message}. `}
          If it is restarting, this page catches up by itself and no run loses its work. If not, start it with{' '}
          <code>proctor serve</code>.
        </Notice>
      )}
    </div>
  );
}
