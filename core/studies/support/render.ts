import { type Block, type Column, paragraph, section, table } from '../../render/document.ts';
import { percent, pValue, statistic } from '../../render/figures.ts';
import type { Checkpoint, Row, SupportFindings } from './shapes.ts';

export function render({ epsilon, checkpoints, rows }: SupportFindings): Block[] {
  const hasRounds = checkpoints.some(({ round }) => round > 0);
  const place: Column<Pick<Row, 'arm' | 'round'>>[] = [
    ['Arm', ({ arm }) => arm, 'left'],
    ['Round', ({ round }) => (hasRounds ? round : null)],
  ];
  const passAtK = Object.keys(checkpoints[0]?.passAtK ?? {}).map(
    (k): Column<Checkpoint> => [`pass@${k}`, (checkpoint) => percent(checkpoint.passAtK[k])],
  );
  const changes = checkpoints.flatMap(({ change, ...rest }) => (change ? { ...rest, ...change } : []));
  const moved = rows.filter(({ label }) => label && label !== 'unchanged');
  return section(
    'Support set',
    paragraph(
      `A task is in the support set when (c + 0.5) / (n + 1) is at least ${epsilon}. Labels are against ${checkpoints[0]?.arm}${hasRounds ? ', round 0' : ''}. Here pass@k counts candidates; under Arms it counts runs in which all passed.`,
    ),
    table(checkpoints, [
      ...place,
      ['Model', ({ model }) => model, 'left'],
      ['Reward', ({ reward }) => reward, 'left'],
      ['In support', ({ inSupport, tasks }) => `${inSupport} of ${tasks}`],
      ...passAtK,
    ]),
    table(changes, [
      ...place,
      ['Gained', ({ labels }) => labels.gained],
      ['By noise', ({ byNoise }) => byNoise.gained.toFixed(1)],
      ['p', ({ pGained }) => pValue(pGained)],
      ['By random reward', ({ randomReward }) => randomReward?.gained ?? null],
      ['Lost', ({ labels }) => labels.lost],
      ['Sharpened', ({ labels }) => labels.sharpened],
      ['Unchanged', ({ labels }) => labels.unchanged],
    ]),
    table(
      moved,
      [
        ...place,
        ['Task', ({ task }) => task, 'left'],
        ['Solved', ({ c, n }) => `${c} of ${n}`],
        ['Label', ({ label }) => label, 'left'],
        ['Its probability', ({ label, posterior }) => statistic(label && posterior?.[label])],
      ],
      { detail: true },
    ),
  );
}
