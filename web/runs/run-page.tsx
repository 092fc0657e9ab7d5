import { type ReactNode, useMemo } from 'react';
import { Link, Redirect } from 'wouter';
import { agentTitle } from '../../core/agents/describe.ts';
import { eventsOfType, type RunEvent } from '../../core/events.ts';
import { sinceRestart } from '../../core/restart.ts';
import type { Run } from '../../core/run.ts';
import { isPlanned } from '../../core/run-spec.ts';
import { addressOf } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/notice.tsx';
import { Page } from '../components/page.tsx';
import { Tabs } from '../components/tabs.tsx';
import { Time } from '../components/time.tsx';
import { useService } from '../service/use-service.ts';
import { StateBadge } from './badges.tsx';
import { ChartsView } from './charts/charts-view.tsx';
import { ChecksView } from './checks/checks-view.tsx';
import { Controls } from './controls.tsx';
import { Pipeline } from './pipeline.tsx';
import { PlanView } from './plan/plan-view.tsx';
import { ProvenanceView } from './provenance-view.tsx';
import { useRun } from './requests.ts';
import { TranscriptView } from './transcript/transcript-view.tsx';
import { type RunLog, useRunLog } from './use-run-log.ts';
import { ChangesView } from './workspace/changes-view.tsx';
import { FilesView } from './workspace/files-view.tsx';

export interface RunViewProps {
  run: Run;
  log: RunLog;
  /** Those that count: a run that began again has put the earlier ones aside. */
  events: readonly RunEvent[];
}

const views = new Map<string, [title: string, view: (props: RunViewProps) => ReactNode]>([
  ['transcript', ['Transcript', TranscriptView]],
  ['checks', ['Checks', ChecksView]],
  ['plan', ['Plan', PlanView]],
  ['changes', ['Changes', ChangesView]],
  ['files', ['Files', FilesView]],
  ['charts', ['Charts', ChartsView]],
  ['provenance', ['Provenance', ProvenanceView]],
]);

const parent = { title: 'Runs', href: '/runs' };

export function RunPage({ id, tab = '' }: { id: string; tab?: string }): ReactNode {
  const query = useRun(id);
  if (query.data) return <OpenRun run={query.data} tab={tab} />;
  return (
    <Page title={id} parent={parent}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function OpenRun({ run, tab }: { run: Run; tab: string }): ReactNode {
  const log = useRunLog(run.id);
  const events = useMemo(() => sinceRestart(log.events), [log.events]);
  const [, View] = views.get(tab) ?? [];
  if (!View) return <Redirect to={addressOf(['runs', run.id, run.score ? 'checks' : 'transcript'])} replace />;

  const passed = run.checks.filter(({ status }) => status === 'PASS');
  const notes: Record<string, ReactNode> = {
    transcript: eventsOfType(events, 'reply').at(-1)?.runTurn,
    checks: run.score ? `${passed.length}/${run.checks.length}` : undefined,
  };
  const tabs = [...views].map(([name, [title]]) => ({
    title: name === 'plan' && !isPlanned(run.spec) ? 'Sessions' : title,
    href: addressOf(['runs', run.id, name]),
    isCurrent: name === tab,
    note: notes[name],
  }));
  const badges = (
    <>
      <span role="status" className="row">
        <StateBadge state={run.state} />
      </span>
      {run.provenance.scripted && <Badge title="A script answered instead of a model">scripted</Badge>}
    </>
  );
  return (
    <Page
      title={run.task.name}
      parent={parent}
      badges={badges}
      summary={<Origin run={run} />}
      actions={<Controls run={run} />}
    >
      <HoldUps run={run} />
      <Pipeline run={run} />
      <Tabs label="This run" tabs={tabs} />
      <View run={run} log={log} events={events} />
    </Page>
  );
}

function Origin({ run: { id, spec, parent, experiment, retryOf, createdAt, importedAt } }: { run: Run }): ReactNode {
  const { temporal } = useService().data ?? {};
  const runLink = (other: string): ReactNode => <Link href={addressOf(['runs', other])}>{other}</Link>;
  return (
    <p>
      <code>{id}</code> · {[agentTitle(spec.agent), spec.model, spec.harness].filter(Boolean).join(' · ')} ·{' '}
      <Time at={createdAt} />
      {parent && (
        <>
          {` · ${parent.kind} of `}
          {runLink(parent.id)}
          {parent.turn !== null && ` after turn ${parent.turn}`}
        </>
      )}
      {retryOf && <> · retry of {runLink(retryOf)}</>}
      {experiment && (
        <>
          {` · arm ${experiment.arm}, repeat ${experiment.repeat} of `}
          <Link href={addressOf(['experiments', experiment.id])}>{experiment.id}</Link>
        </>
      )}
      {temporal?.uiUrl && !importedAt && (
        <>
          {' · '}
          <a
            href={temporal.uiUrl + addressOf(['namespaces', temporal.namespace, 'workflows', id])}
            target="_blank"
            rel="noreferrer"
          >
            Temporal UI
          </a>
        </>
      )}
    </p>
  );
}

function HoldUps({ run: { state, error, pauseReason, pauseAfterTask, waiting } }: { run: Run }): ReactNode {
  return (
    <>
      {error && (
        <Notice tone="bad" title={`The ${error.source} failed:`}>
          {error.message}
        </Notice>
      )}
      {pauseReason && (
        <Notice tone="warn" title="Proctor paused this run:">
          {pauseReason}
        </Notice>
      )}
      {waiting && (
        <Notice tone="warn" title="Waiting, at no cost to the budget:">
          {waiting.message}
        </Notice>
      )}
      {pauseAfterTask && state !== 'paused' && (
        <Notice tone="warn">It will pause when the running subtask or wave has ended.</Notice>
      )}
    </>
  );
}
