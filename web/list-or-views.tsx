import { queryOptions, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { Loaded } from './components/loaded.tsx';
import { RunList } from './runs/run-list.tsx';
import { queryClient } from './service/query-client.ts';

const routes = queryOptions({
  queryKey: ['routes'],
  queryFn: async () => (await import('./routes.tsx')).Views,
  staleTime: Infinity,
  gcTime: Infinity,
  // A browser does not try a failed import again, so only the reload that the crash guard advises can help.
  throwOnError: true,
});
const loadAfterMs = 1500;

/** The list of runs opens without waiting for the code of the other views, which is most of it. */
export function ListOrViews(): ReactNode {
  // That follows unasked, so that an open page never needs a file which an upgrade has since replaced.
  useEffect(() => {
    const timer = setTimeout(() => queryClient.prefetchQuery(routes), loadAfterMs);
    return () => clearTimeout(timer);
  }, []);
  return (
    <Switch>
      <Route path="/">
        <Redirect to="/runs" replace />
      </Route>
      <Route path="/runs" component={RunList} />
      <Route component={OtherViews} />
    </Switch>
  );
}

function OtherViews(): ReactNode {
  return <Loaded query={useQuery(routes)}>{(Views) => <Views />}</Loaded>;
}
