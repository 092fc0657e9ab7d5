import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ServiceInfo } from '../../api/shapes.ts';
import { serviceKey } from './query-client.ts';
import { api } from './session.ts';

const answerMs = 10_000;

/** Also the page's heartbeat, which keeps a service that exits when idle running while the page is open. */
export function useService(): UseQueryResult<ServiceInfo> {
  return useQuery({
    queryKey: serviceKey,
    queryFn: () => api().service(AbortSignal.timeout(answerMs)),
    refetchInterval: ({ state }) => (state.status === 'error' ? 1000 : 5000),
    refetchIntervalInBackground: true,
    refetchOnMount: false,
  });
}
