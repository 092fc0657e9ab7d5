import type { Experiment, ShownCell } from '../../core/experiments/experiment.ts';
import type { Preview } from '../../core/experiments/preview.ts';
import { runsPerTask } from '../../core/experiments/rounds.ts';
import {
  forecastRows,
  formatDuration,
  formatGrid,
  formatLedger,
  formatPower,
  formatSpent,
  formatState,
  formatTraining,
  secondsToCap,
} from '../../core/render/experiment-words.ts';
import { dollars, percent, shortHash } from '../../core/render/figures.ts';
import { oneLine, safe, table } from '../output.ts';

const barWidth = 20;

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
    experiment.trainings.length > 0 && `${experiment.trainings.length} in training`,
    failed > 0 && `${failed} not scored`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function formatExperiment(experiment: Experiment): string {
  const { id, name, design, spent, pause } = experiment;
  const rows = [
    ['Experiment', `${id} (${name})`],
    ['State', formatState(experiment)],
    ...(pause?.reason ? [['Because', pause.reason]] : []),
    ['Grid', formatGrid(design)],
    ['Arms', design.arms.map((arm) => arm.name).join(', ')],
    ['Ledger', formatLedger(experiment)],
    ['Spent', `${formatSpent(experiment)} · ${formatDuration(spent.wallSeconds)}`],
    ...experiment.trainings.map((training) => ['Training', formatTraining(training)]),
    ...forecastRows(experiment),
  ];
  const next = pause
    ? `experiments resume ${id}`
    : experiment.endedAt
      ? `report ${id}`
      : `experiments show ${id} --wait`;
  return `${table(rows)}\n\nNext: proctor ${next}`;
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
  const rows = cells.map(({ task, arm, repeat, round, standing, score, runs, reason }) => [
    ...[task, round > 0 ? `${arm}, round ${round}` : arm, repeat, standing],
    percent(score) ?? '',
    runs.join(' '),
    oneLine(reason ?? ''),
  ]);
  return table([['TASK', 'ARM', 'REPEAT', 'STANDING', 'SCORE', 'ATTEMPTS', 'REASON'], ...rows]);
}

export function formatPreview(preview: Preview): string {
  const { name, design, warnings } = preview;
  const { tasks, arms, repeats, concurrency } = design;
  const grid = tasks.map((task) => [
    task.name,
    shortHash(task.digest),
    ...arms.map((arm) => repeats * runsPerTask([arm])),
  ]);
  const power = formatPower(preview);
  return [
    `${safe(name)}: ${formatGrid(design)}, ${concurrency} at a time. Nothing was started.`,
    table([['TASK', 'DIGEST', ...arms.map((arm) => arm.name)], ...grid]),
    table(arms.map((arm, index) => [`${arm.name}${index === 0 ? ' (baseline)' : ''}`, JSON.stringify(arm.spec)])),
    ...(power ? [power] : []),
    ...warnings.map((warning) => `Warning: ${safe(warning)}`),
  ].join('\n\n');
}
