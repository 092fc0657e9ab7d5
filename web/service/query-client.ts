import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { UnauthorizedError, UnavailableError } from '../../core/errors.ts';
import { signOut } from './session.ts';

export const serviceKey = ['service'];

function onError(error: Error): void {
  if (error instanceof UnauthorizedError) {
    signOut('refused');
    queryClient.clear();
  }
  const isThoughtUp = queryClient.getQueryState(serviceKey)?.status === 'success';
  if (error instanceof UnavailableError && isThoughtUp) void queryClient.refetchQueries({ queryKey: serviceKey });
}

// The service is usually on this machine, so whether the browser is online says nothing about it.
const networkMode = 'always';

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  // A failure is shown at once. Whatever failed is asked for again when the service is back.
  defaultOptions: { queries: { networkMode, retry: false }, mutations: { networkMode } },
});
