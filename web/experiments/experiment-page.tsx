import './experiments.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { formatGrid, formatState } from '../../core/render/experiment-words.ts';
import { addressOf, useAddress } from '../address.ts';
import { DownloadButton } from '../components/download-button.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page } from '../components/page.tsx';
import { Tabs } from '../components/tabs.tsx';
import { Time } from '../components/time.tsx';
import { Evidence } from '../report/evidence.tsx';
import { Study } from '../report/studies/study.tsx';
import { Verdict } from '../report/verdict.tsx';
import { StateBadge } from '../runs/badges.tsx';
import { Controls } from './controls.tsx';
import { DesignView } from './design-view.tsx';
import { FlippedView } from './flipped-view.tsx';
import { Grid } from './grid.tsx';
import { Progress } from './progress.tsx';
import { useExperiment, useReport } from './queries.ts';
import { ReadingFields, readingIn } from './reading-fields.tsx';

const parent = { title: 'Experiments', href: '/experiments' };

const formats = [
  ['HTML', 'html', 'html'],
  ['Markdown', 'markdown', 'md'],
  ['CSV', 'csv', 'csv'],
] as const;

export function ExperimentPage({ params: { id, tab } }: { params: { id: string; tab?: string } }): ReactNode {
  const query = useExperiment(id);
  const experiment = query.data;
  return (
    <Page
      title={experiment?.name ?? id}
      parent={parent}
      badges={experiment && <StateBadge state={experiment.state} title={formatState(experiment)} />}
      summary={experiment && <Summary experiment={experiment} />}
      actions={experiment && <Controls key={experiment.id} experiment={experiment} />}
    >
      <Loaded query={query}>{(loaded) => <Body key={loaded.id} experiment={loaded} tab={tab} />}</Loaded>
    </Page>
  );
}

function Summary({ experiment: { id, design, createdAt, schedule } }: { experiment: Experiment }): ReactNode {
  return (
    <p>
      <code>{id}</code> · <Link href={addressOf(['runs'], { experiment: id })}>{formatGrid(design)}</Link> ·{' '}
      <Time at={createdAt} />
      {schedule && (
        <>
          {' · by '}
          <Link href={addressOf(['schedules', schedule])}>{schedule}</Link>
        </>
      )}
    </p>
  );
}

function Body({ experiment, tab: asked }: { experiment: Experiment; tab?: string }): ReactNode {
  const { id, design, endedAt } = experiment;
  const reading = readingIn(useAddress().params);
  const report = useReport(experiment, reading);
  const flips = report.data?.comparisons.flatMap(({ flipped }) => flipped).length;
  const titles = {
    verdict: 'Verdict',
    ...(design.study && { study: 'Study' }),
    ...(design.arms.length > 1 && { flipped: 'Flipped tasks' }),
    evidence: 'Evidence',
    design: 'Design',
  };
  const tab = asked && Object.hasOwn(titles, asked) ? asked : 'verdict';
  const tabs = Object.entries(titles).map(([name, title]) => ({
    title,
    href: addressOf(['experiments', id, ...(name === 'verdict' ? [] : [name])], reading),
    isCurrent: name === tab,
    note: name === 'flipped' ? flips : undefined,
  }));
  const grid = tab === 'verdict' && <Grid experiment={experiment} />;
  return (
    <>
      <Progress experiment={experiment} />
      <Tabs label="Parts of the experiment" tabs={tabs} />
      {tab === 'design' ? (
        <DesignView design={design} />
      ) : (
        <>
          {!endedAt && grid}
          <div className="row">
            <ReadingFields design={design} />
            <div className="row pushed">
              {formats.map(([title, format, extension]) => (
                <DownloadButton
                  key={format}
                  path={['experiments', id, 'report']}
                  query={{ ...reading, format }}
                  name={`${id}.${extension}`}
                >
                  {title}
                </DownloadButton>
              ))}
            </div>
          </div>
          <Loaded query={report}>
            {(read) => (
              <>
                {tab === 'verdict' && <Verdict report={read} />}
                {tab === 'study' && read.study && <Study findings={read.study} />}
                {tab === 'flipped' && <FlippedView experiment={experiment} report={read} />}
                {tab === 'evidence' && <Evidence report={read} />}
              </>
            )}
          </Loaded>
          {endedAt && grid}
        </>
      )}
    </>
  );
}
