import { meanOf } from '../../analysis/arm-report.ts';
import { tidied } from '../../analysis/build-report.ts';
import { groupBy } from '../../group-by.ts';
import { count } from '../../render/figures.ts';
import { sum } from '../../statistics/summaries.ts';
import type { Conclusion, Evidence, Trial } from '../study.ts';
import { fewestSamples, type Label, labelSchema } from './labels.ts';
import { ledgerOf, solvedIn } from './ledger.ts';
import { chanceByNoise, chanceOfAtLeast } from './noise.ts';
import { byFlag, type SupportFacts } from './observe.ts';
import type { Change, Checkpoint, Row, SupportFindings, SupportOptions } from './shapes.ts';

const placeOf = ({ arm, round }: Pick<Row, 'arm' | 'round'>): string => JSON.stringify([arm, round]);

export function analyse(
  options: SupportOptions,
  { trials, arms }: Pick<Evidence<SupportFacts, never>, 'trials' | 'arms'>,
): Conclusion<SupportFindings> {
  const { epsilon } = options;
  const rows = ledgerOf(
    trials,
    arms.map(({ name }) => name),
    options,
  );
  const models = new Map(trials.flatMap((trial) => (trial.facts ? [[placeOf(trial), trial.facts.model]] : [])));
  const byCheckpoint = [...groupBy(rows, placeOf).values()];
  const baseline = new Map(byCheckpoint[0]?.map((row) => [row.task, row]));
  const control = arms.find(({ spec }) => spec.reward === 'random')?.name;
  const ofControl = byCheckpoint.filter(([row]) => row?.arm === control);

  const checkpoints = byCheckpoint.map((own): Checkpoint => {
    const { arm, round, passAtK } = own[0] as Row;
    const measured = own.filter(({ p }) => p !== null);
    // A checkpoint that has no round of the control's to match is set beside where that ended.
    const hasLine = byCheckpoint.some(([row]) => row?.arm === arm && row.round > 0);
    const beside = arm === control ? undefined : ((hasLine ? ofControl[round] : undefined) ?? ofControl.at(-1));
    return {
      arm,
      round,
      model: models.get(placeOf({ arm, round })) ?? null,
      reward: arms.find(({ name }) => name === arm)?.spec.reward ?? null,
      tasks: measured.length,
      inSupport: measured.filter(({ inSupport }) => inSupport).length,
      passAtK: Object.fromEntries(
        Object.keys(passAtK).map((k) => [k, meanOf(measured.flatMap((row) => row.passAtK[k] ?? []))]),
      ),
      flags: byFlag((flag) => sum(own.map(({ flags }) => flags[flag]))),
      change: changeOf(own, baseline, beside, epsilon),
    };
  });
  return {
    findings: tidied({ kind: 'support', epsilon, checkpoints, rows }),
    warnings: warningsOf(trials, rows, epsilon),
  };
}

function changeOf(
  own: readonly Row[],
  baseline: ReadonlyMap<string, Row>,
  control: readonly Row[] | undefined,
  epsilon: number,
): Change | null {
  const labelled = own.filter(({ label }) => label);
  if (labelled.length === 0) return null;
  const noise = labelled.map((row) => chanceByNoise(solvedIn(baseline.get(row.task) as Row), solvedIn(row), epsilon));
  const labels = byLabel((label) => labelled.filter((row) => row.label === label).length);
  return {
    tasks: labelled.length,
    labels,
    expected: byLabel((label) => sum(labelled.map(({ posterior }) => posterior?.[label] ?? 0))),
    byNoise: byLabel((label) => sum(noise.map((chances) => chances[label]))),
    pGained: chanceOfAtLeast(
      labels.gained,
      noise.map(({ gained }) => gained),
    ),
    randomReward: besideControl(labelled, control ?? []),
  };
}

function besideControl(own: readonly Row[], control: readonly Row[]): Change['randomReward'] {
  const ours = new Map(own.map(({ task, label }) => [task, label]));
  const shared = control.filter(({ task, label }) => label && ours.has(task));
  const [first] = shared;
  if (!first) return null;
  return {
    arm: first.arm,
    round: first.round,
    tasks: shared.length,
    gained: shared.filter(({ label }) => label === 'gained').length,
    onlyHere: shared.filter(({ task, label }) => label !== 'gained' && ours.get(task) === 'gained').length,
  };
}

function byLabel(figureOf: (label: Label) => number): Record<Label, number> {
  return Object.fromEntries(labelSchema.options.map((label) => [label, figureOf(label)])) as Record<Label, number>;
}

function warningsOf(trials: readonly Trial<SupportFacts>[], rows: readonly Row[], epsilon: number): string[] {
  const flagged = byFlag((flag) => sum(rows.map(({ flags }) => flags[flag])));
  const unfinished = new Set(trials.filter(({ standing }) => standing === 'pending').map(placeOf));
  const found: [number: number, noun: string, rest: string][] = [
    [
      trials.filter(({ facts }) => facts && facts.n < facts.planned).length,
      'run',
      'had fewer candidates checked than were planned, as when a budget ends one. The ledger counts those that were.',
    ],
    [
      rows.filter((row) => row.p === null && !unfinished.has(placeOf(row))).length,
      'row',
      `of the ledger had fewer than ${fewestSamples(epsilon)} candidates, too few for p or a label.`,
    ],
    [flagged.disagreement, 'candidate', 'passed one checker and not the other, and so failed.'],
    [flagged.table, 'candidate', 'seemed to hold a table of the training examples, which a reward pays for.'],
    [flagged.overlap, 'candidate', 'passed a task on which Python takes a held-out input for a training one.'],
  ];
  return found.flatMap(([number, noun, rest]) => (number > 0 ? `${count(number, noun)} ${rest}` : []));
}
