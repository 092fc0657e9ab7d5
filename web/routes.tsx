import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { ComparePage } from './compare/compare-page.tsx';
import { ExperimentList } from './experiments/experiment-list.tsx';
import { ExperimentPage } from './experiments/experiment-page.tsx';
import { NewExperiment } from './experiments/new-experiment.tsx';
import { ImportPage } from './import/import-page.tsx';
import { LeaderboardPage } from './leaderboard/leaderboard-page.tsx';
import { PreflightPage } from './preflight/preflight-page.tsx';
import { ProviderList } from './providers/provider-list.tsx';
import { NewRun } from './runs/new/new-run.tsx';
import { RunPage } from './runs/run-page.tsx';
import { EditSchedule, NewSchedule } from './schedules/schedule-form.tsx';
import { ScheduleList } from './schedules/schedule-list.tsx';
import { SchedulePage } from './schedules/schedule-page.tsx';
import { NoSuchPage } from './shell/no-such-page.tsx';

/** Every view but the list of runs, by its path. What a view has open or filtered is in the query. */
export function Views(): ReactNode {
  return (
    <Switch>
      <Route path="/runs/new" component={NewRun} />
      <Route path="/runs/:id/:tab?">{({ id, tab }) => <RunPage key={id} id={id} tab={tab} />}</Route>
      <Route path="/experiments" component={ExperimentList} />
      <Route path="/experiments/new" component={NewExperiment} />
      <Route path="/experiments/:id/:tab?" component={ExperimentPage} />
      <Route path="/leaderboard" component={LeaderboardPage} />
      <Route path="/compare/:tab?" component={ComparePage} />
      <Route path="/schedules" component={ScheduleList} />
      {/* No schedule is named "-", and one may be named "new". */}
      <Route path="/schedules/-/new" component={NewSchedule} />
      <Route path="/schedules/:name" component={SchedulePage} />
      <Route path="/schedules/:name/edit" component={EditSchedule} />
      <Route path="/providers" component={ProviderList} />
      <Route path="/preflight" component={PreflightPage} />
      <Route path="/import" component={ImportPage} />
      <Route component={NoSuchPage} />
    </Switch>
  );
}
