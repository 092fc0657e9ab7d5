import { type Block, type Column, type Document, list, paragraph, section, table } from '../render/document.ts';
import { count, dollars, level, percent, shortHash, whole } from '../render/figures.ts';
import { someOf } from '../text.ts';
import type { Estimate, Group, Leaderboard, TaskBoard } from './shapes.ts';

const setupsPerMatrix = 5;

/** With more tasks than `tasksShown`, it has no section for each. */
export function leaderboardDocument(board: Leaderboard, tasksShown = Number.POSITIVE_INFINITY): Document {
  const { runs, overall, tasks } = board;
  if (runs.total === 0) return [paragraph('There are no runs to rank.')];
  const labels = new Map(board.setups.map(({ setup, label }) => [setup, label]));
  const labelOf = ({ setup }: { setup: string }): string => labels.get(setup) ?? '';
  const shared = `${count(overall.tasks.length, 'shared task')}: ${someOf(overall.tasks.map(({ name }) => name))}`;
  const incomplete = table(
    overall.incomplete,
    [
      ['Set-up', ({ setup }) => shortHash(setup), 'left'],
      ['Is', labelOf, 'left'],
      ['Tasks missing', ({ missingTasks }) => missingTasks],
    ],
    { detail: true },
  );
  return [
    paragraph(basisOf(board)),
    ...(tasks.length > 1 ? section(`Over ${shared}`, groupTables(overall.groups, labelOf)) : []),
    ...section('Not ranked overall, for lack of shared tasks', incomplete),
    ...(tasks.length > tasksShown
      ? [paragraph(`For the ranking and the checks of any of the ${count(tasks.length, 'task')}, add --task NAME.`)]
      : tasks.flatMap((task) =>
          section(`Task ${task.name} (${shortHash(task.digest)})`, groupTables(task.groups, labelOf), matrixOf(task)),
        )),
    ...section('Excluded', exclusionTable(board)),
    ...section('Warnings', list(board.warnings, { detail: true })),
  ];
}

export function basisOf({ runs, rankBy, minRuns, level: confidence }: Leaderboard): string {
  return (
    `${count(runs.valid, 'valid run')} of ${whole(runs.total)}, ranked by ${rankBy} score, with ${level(confidence)} ` +
    `intervals. A group of fewer than ${minRuns} is indicative, and has ~ for a rank.`
  );
}

/** Two tables, as a set-up's name and three intervals do not fit on one line. */
function groupTables(groups: readonly Group[], labelOf: (group: Group) => string): Block[] {
  const lead: Column<Group>[] = [
    ['Rank', ({ rank }) => rank ?? '~'],
    ['Set-up', ({ setup }) => shortHash(setup), 'left'],
  ];
  return [
    ...table(groups, [
      ...lead,
      ['Is', labelOf, 'left'],
      ['Runs', ({ n }) => n],
      ['Excluded', ({ excluded }) => excluded || null],
      ['Judge helped', ({ assisted }) => assisted.judge || null],
      ['Rescued', ({ assisted }) => assisted.rescue || null],
      ['Cost a run', ({ usd }) => dollars(usd || null)],
    ]),
    ...table(groups, [
      ...lead,
      ['Composite', ({ composite, n }) => scoreOf(composite, n)],
      ['Functional', ({ functional, n }) => scoreOf(functional, n)],
      ['Unassisted', ({ unassisted, n }) => scoreOf(unassisted, n)],
    ]),
  ];
}

export function scoreOf(estimate: Estimate, runs: number): string | null {
  if (!estimate) return null;
  const { n, mean, interval } = estimate;
  const bounds = interval?.map((bound) => whole(bound * 100)).join(' to ');
  return `${percent(mean)}${bounds ? ` (${bounds})` : ''}${n < runs ? `, of ${n}` : ''}`;
}

function matrixOf({ groups }: TaskBoard): Block[] {
  const parts = Array.from({ length: Math.ceil(groups.length / setupsPerMatrix) }, (_, part) =>
    groups.slice(part * setupsPerMatrix, (part + 1) * setupsPerMatrix),
  );
  return parts.flatMap((part) =>
    table(groups[0]?.checks ?? [], [
      ['Check passed', ({ id }) => id, 'left'],
      ['Category', ({ category }) => category, 'left'],
      ...part.map(
        ({ setup, checks, n }): Column<{ id: string }> => [
          shortHash(setup),
          ({ id }) => `${checks.find((check) => check.id === id)?.passed ?? 0}/${n}`,
        ],
      ),
    ]),
  );
}

function exclusionTable({ excluded }: Leaderboard): Block[] {
  return table(excluded, [
    ['Runs', (exclusion) => exclusion.count],
    ['Why', ({ description }) => description, 'left'],
    ['The newest', ({ runs: [run] }) => (run ? `${run.id}${run.detail ? `: ${run.detail}` : ''}` : null), 'left'],
  ]);
}
