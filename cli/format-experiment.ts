import type { Design } from '../core/experiments/design.ts';
import type { Experiment, ShownCell } from '../core/experiments/experiment.ts';
import type { Estimate } from '../core/experiments/forecast.ts';
import type { Preview } from '../core/experiments/preview.ts';
import { count, dollars, type Figure, percent, scaleOf, whole } from '../core/render/figures.ts';
import { oneLine, safe, table } from './output.ts';

const barWidth = 20;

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

function formatSpent({ spent, design: { budget } }: Experiment): string {
  const against = (write: Figure, used: number, cap?: number): string =>
    `${write(used)}${cap ? ` of ${write(cap)}` : ''}`;
  const tokens = `${against(whole, spent.tokens, budget.tokens)} tokens`;
  return spent.usd === null ? tokens : `${against(dollars, spent.usd, budget.usd)} · ${tokens}`;
}

function formatState({ state, pause, stopReason }: Experiment): string {
  const detail = pause && pause.by !== 'operator' ? `by the ${pause.by}` : stopReason && stops[stopReason];
  return detail ? `${state}, ${detail}` : state;
}

function secondsToCap(
  { wallSeconds = Number.POSITIVE_INFINITY }: Design['budget'],
  spent: Experiment['spent'],
): number {
  return Math.max(0, wallSeconds - spent.wallSeconds);
}

export function progressLine(experiment: Experiment): string {
  const { ledger, running, forecast, state, design, spent } = experiment;
  const ended = ledger.planned - ledger.pending;
  const filled = Math.floor((barWidth * ended) / ledger.planned);
  const failed = ledger.errored + ledger.partial;
  const left = forecast?.secondsLeft && Math.min(forecast.secondsLeft.expected, secondsToCap(design.budget, spent));
  return [
    `${'█'.repeat(filled)}${'░'.repeat(barWidth - filled)} ${ended}/${ledger.planned}`,
    state === 'running' && typeof left === 'number' && `about ${formatDuration(left)} left`,
    formatSpent(experiment),
    state === 'running' ? `${running} running` : formatState(experiment),
    failed > 0 && `${failed} not scored`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function formatGrid({ tasks, arms, repeats }: Design): string {
  const runs = count(tasks.length * arms.length * repeats, 'run');
  return `${count(tasks.length, 'task')} × ${count(arms.length, 'arm')} × ${count(repeats, 'repeat')} = ${runs}`;
}

export function formatExperiment(experiment: Experiment): string {
  const { id, name, design, ledger, retries, spent, pause } = experiment;
  const { planned: _, ...standings } = ledger;
  const counts = Object.entries(standings).flatMap(([standing, runs]) => (runs > 0 ? `${runs} ${standing}` : []));
  const rows = [
    ['Experiment', `${id} (${name})`],
    ['State', formatState(experiment)],
    ...(pause?.reason ? [['Because', pause.reason]] : []),
    ['Grid', formatGrid(design)],
    ['Arms', design.arms.map((arm) => arm.name).join(', ')],
    ['Ledger', `${counts.join(', ')}${retries > 0 ? `; ${count(retries, 'attempt')} made again` : ''}`],
    ['Spent', `${formatSpent(experiment)} · ${formatDuration(spent.wallSeconds)}`],
    ...forecastRows(experiment),
  ];
  const next = pause
    ? `experiments resume ${id}`
    : experiment.endedAt
      ? `report ${id}`
      : `experiments show ${id} --wait`;
  return `${table(rows)}\n\nNext: proctor ${next}`;
}

function forecastRows({ forecast, spent, design: { budget } }: Experiment): string[][] {
  if (!forecast) return [];
  const row = (
    title: string,
    estimate: Estimate,
    write: (value: number) => string | null,
    cap = Number.POSITIVE_INFINITY,
  ): string[][] => {
    if (!estimate) return [];
    const { expected, range } = estimate;
    const span = range && write(range[0]) !== write(range[1]) ? ` (${write(range[0])} to ${write(range[1])})` : '';
    return [[title, `about ${write(expected)}${span}${expected > cap ? '; the cap would stop it first' : ''}`]];
  };
  return [
    ...row('Cost in all', forecast.usd, dollars, budget.usd),
    ...row('Tokens in all', forecast.tokens, whole, budget.tokens),
    ...row('Time left', forecast.secondsLeft, formatDuration, secondsToCap(budget, spent)),
    ...(forecast.finishAt ? [['Would end', `${new Date(forecast.finishAt).toLocaleString()}, going on from now`]] : []),
  ];
}

export function formatExperiments(experiments: readonly Experiment[]): string {
  if (experiments.length === 0) return 'There are no experiments. Start one with: proctor experiment FILE';
  const rows = experiments.map((experiment) => {
    const { id, name, ledger, spent, createdAt } = experiment;
    const scored = `${ledger.scored}/${ledger.planned}`;
    return [id, oneLine(name, 40), formatState(experiment), scored, dollars(spent.usd) ?? 'unknown', createdAt];
  });
  return table([['EXPERIMENT', 'NAME', 'STATE', 'SCORED', 'COST', 'CREATED'], ...rows]);
}

export function formatCells(cells: readonly ShownCell[]): string {
  const rows = cells.map(({ task, arm, repeat, standing, score, runs, reason }) => [
    ...[task, arm, repeat, standing],
    percent(score) ?? '',
    runs.join(' '),
    oneLine(reason ?? ''),
  ]);
  return table([['TASK', 'ARM', 'REPEAT', 'STANDING', 'SCORE', 'ATTEMPTS', 'REASON'], ...rows]);
}

export function formatPreview({ name, design, decidedBy, detectable, warnings }: Preview): string {
  const { tasks, arms, repeats, concurrency } = design;
  const grid = tasks.map((task) => [task.name, task.digest.slice(0, 12), ...arms.map(() => repeats)]);
  const smallest = scaleOf({ range: [0, 1] }).size(detectable);
  return [
    `${safe(name)}: ${formatGrid(design)}, ${concurrency} at a time. Nothing was started.`,
    table([['TASK', 'DIGEST', ...arms.map((arm) => arm.name)], ...grid]),
    table(arms.map((arm, index) => [`${arm.name}${index === 0 ? ' (baseline)' : ''}`, JSON.stringify(arm.spec)])),
    ...(smallest
      ? [`The smallest difference that it detects four times in five is ${smallest}, by the ${decidedBy} test.`]
      : []),
    ...warnings.map((warning) => `Warning: ${safe(warning)}`),
  ].join('\n\n');
}
