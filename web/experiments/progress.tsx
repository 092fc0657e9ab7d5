import type { ReactNode } from 'react';
import type { Experiment } from '../../core/experiments/experiment.ts';
import {
  forecastRows,
  formatDuration,
  formatLedger,
  formatState,
  formatTraining,
} from '../../core/render/experiment-words.ts';
import { dollars, whole } from '../../core/render/figures.ts';
import { LinkButton } from '../components/button.tsx';
import { Facts } from '../components/facts.tsx';
import { Meter } from '../components/meter.tsx';
import { Notice } from '../components/notice.tsx';

/** How far it is, what it has spent of its caps, and why it stands still if it does. */
export function Progress({ experiment }: { experiment: Experiment }): ReactNode {
  const { ledger, running, spent, design, trainings, pause, endedAt } = experiment;
  const { usd, tokens, wallSeconds } = design.budget;
  const forecast = forecastRows(experiment);
  const meter = (
    label: string,
    write: (amount: number) => string | null,
    used: number | null,
    cap?: number,
  ): ReactNode => (
    <Meter
      label={label}
      reading={used === null ? 'unknown' : `${write(used)}${cap ? ` of ${write(cap)}` : ''}`}
      share={used !== null && cap ? used / cap : null}
    />
  );
  return (
    <>
      <Standstill experiment={experiment} />
      {trainings.length > 0 && !pause && (
        <Notice title="In training:">{trainings.map(formatTraining).join('\n')}</Notice>
      )}
      <section className="progress" aria-label="Progress">
        <Meter
          label="Runs"
          reading={`${formatLedger(experiment)}${running > 0 ? ` (${running} under way)` : ''}`}
          share={1 - ledger.pending / ledger.planned}
          tone={endedAt ? 'neutral' : 'accent'}
        />
        {meter('Cost', dollars, spent.usd, usd)}
        {meter('Tokens', whole, spent.tokens, tokens)}
        {meter('Wall time', formatDuration, spent.wallSeconds, wallSeconds)}
      </section>
      {forecast.length > 0 && (
        <section className="forecast" aria-label="Forecast">
          <Facts across facts={forecast} />
        </section>
      )}
    </>
  );
}

function Standstill({ experiment }: { experiment: Experiment }): ReactNode {
  const { pause, stopReason, endedAt } = experiment;
  if (pause?.by === 'provider') {
    return (
      <Notice tone="bad" title="A provider paused it." action={<LinkButton href="/providers">Providers</LinkButton>}>
        {pause.reason}
        {'\nMend that, and then resume. No run has lost its work.'}
      </Notice>
    );
  }
  if (pause?.by === 'trainer') {
    return (
      <Notice tone="bad" title="The trainer paused it.">
        {pause.reason}
        {'\nMend that, and then resume. Its finished rounds are kept.'}
      </Notice>
    );
  }
  if (pause?.by === 'pilot') {
    return (
      <Notice tone="warn" title="The pilot has ended.">
        Read the forecast, and resume to make the other runs.
      </Notice>
    );
  }
  if (stopReason === 'cancelled')
    return !endedAt && <Notice title="It is cancelled.">Its last runs are ending.</Notice>;
  if (!stopReason || stopReason === 'done') return null;
  return (
    <Notice tone={stopReason === 'answer' ? 'neutral' : 'warn'} title={`It is ${formatState(experiment)}.`}>
      {stopReason !== 'answer' && 'To go on, extend it with a higher cap.'}
    </Notice>
  );
}
