import type { Design } from '../experiments/design.ts';
import type { Experiment } from '../experiments/experiment.ts';
import type { Estimate } from '../experiments/forecast.ts';
import type { Preview } from '../experiments/preview.ts';
import { runsPerTask } from '../experiments/rounds.ts';
import { count, dollars, type Figure, scaleOf, whole } from './figures.ts';

type Row = [name: string, value: string];

const stops = {
  done: null,
  answer: 'stopped early, with an answer',
  usd: 'stopped at its cap in dollars',
  tokens: 'stopped at its cap in tokens',
  wallSeconds: 'stopped at its cap in wall time',
  cancelled: null,
} satisfies Record<NonNullable<Experiment['stopReason']>, string | null>;

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatSpent({ spent, design: { budget } }: Experiment): string {
  const against = (write: Figure, used: number, cap?: number): string =>
    `${write(used)}${cap ? ` of ${write(cap)}` : ''}`;
  const tokens = `${against(whole, spent.tokens, budget.tokens)} tokens`;
  return spent.usd === null ? tokens : `${against(dollars, spent.usd, budget.usd)} · ${tokens}`;
}

export function formatState({ state, pause, stopReason }: Experiment): string {
  const detail = pause && pause.by !== 'operator' ? `by the ${pause.by}` : stopReason && stops[stopReason];
  return detail ? `${state}, ${detail}` : state;
}

export function secondsToCap(
  { wallSeconds = Number.POSITIVE_INFINITY }: Design['budget'],
  spent: Experiment['spent'],
): number {
  return Math.max(0, wallSeconds - spent.wallSeconds);
}

export function formatGrid({ tasks, arms, repeats }: Design): string {
  const runs = count(tasks.length * runsPerTask(arms) * repeats, 'run');
  const rounds = runsPerTask(arms) > arms.length ? ` (${runsPerTask(arms)} rounds in all)` : '';
  return `${count(tasks.length, 'task')} × ${count(arms.length, 'arm')}${rounds} × ${count(repeats, 'repeat')} = ${runs}`;
}

export function formatTraining({ arm, round, asks, error }: Experiment['trainings'][number]): string {
  return `${arm}, on round ${round}; ${count(asks, 'ask')} so far${error ? `, and then ${error}` : ''}`;
}

export function forecastRows({ forecast, spent, design: { budget } }: Experiment): Row[] {
  if (!forecast) return [];
  const row = (
    title: string,
    estimate: Estimate,
    write: (value: number) => string | null,
    cap = Number.POSITIVE_INFINITY,
  ): Row[] => {
    if (!estimate) return [];
    const { expected, range } = estimate;
    const span = range && write(range[0]) !== write(range[1]) ? ` (${write(range[0])} to ${write(range[1])})` : '';
    return [[title, `about ${write(expected)}${span}${expected > cap ? '; the cap would stop it first' : ''}`]];
  };
  return [
    ...row('Cost in all', forecast.usd, dollars, budget.usd),
    ...row('Tokens in all', forecast.tokens, whole, budget.tokens),
    ...row('Time left', forecast.secondsLeft, formatDuration, secondsToCap(budget, spent)),
    ...(forecast.finishAt
      ? [['Would end', `${new Date(forecast.finishAt).toLocaleString()}, going on from now`] satisfies Row]
      : []),
  ];
}

export function formatLedger({ ledger, retries }: Experiment): string {
  const { planned: _, ...standings } = ledger;
  const counts = Object.entries(standings).flatMap(([standing, runs]) => (runs > 0 ? `${runs} ${standing}` : []));
  return `${counts.join(', ')}${retries > 0 ? `; ${count(retries, 'attempt')} made again` : ''}`;
}

export function formatPower({ detectable, decidedBy }: Preview): string | null {
  const smallest = scaleOf({ range: [0, 1] }).size(detectable);
  return (
    smallest && `The smallest difference that it detects four times in five is ${smallest}, by the ${decidedBy} test.`
  );
}
