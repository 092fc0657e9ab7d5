import { type Block, paragraph, section, table } from '../../render/document.ts';
import { amount, percent, ratio, scaleOf, span, statistic } from '../../render/figures.ts';
import type { ParityFindings } from './shapes.ts';

const points = scaleOf({ range: [0, 1] });

export function render(findings: ParityFindings): Block[] {
  const { teacher, student, table: pairs, tasks } = findings;
  const figures = [
    [`Solved by the teacher, ${teacher}`, percent(findings.teacherPassRate)],
    [`Solved by the student, ${student}`, percent(findings.studentPassRate)],
    ['Agreement', percent(findings.agreement)],
    ['Partial agreement', statistic(findings.partialAgreement)],
    ['Overlap of files (Jaccard)', statistic(findings.filesJaccard)],
    ['Same most-changed file', percent(findings.approachMatchRate)],
  ] as const;
  const outcomes = [
    ['Teacher passed', pairs.bothPassed, pairs.onlyTeacher],
    ['Teacher failed', pairs.onlyStudent, pairs.bothFailed],
  ] as const;
  const sides = tasks.flatMap((each) =>
    (['teacher', 'student'] as const).map((name) => ({ task: each.task, name, ...each[name] })),
  );
  return section(
    'Parity',
    paragraph(progressInWords(findings)),
    table(figures, [
      ['Figure', ([name]) => name, 'left'],
      ['Value', ([, value]) => value],
    ]),
    table(outcomes, [
      ['Pairs of runs', ([name]) => name, 'left'],
      ['Student passed', (row) => row[1]],
      ['Student failed', (row) => row[2]],
    ]),
    table(
      tasks,
      [
        ['Task', ({ task }) => task, 'left'],
        ['Tests at the start', ({ startTestRate }) => percent(startTestRate)],
        ['Overlap of files', ({ filesJaccard }) => statistic(filesJaccard)],
        ['Lines, student over teacher', ({ linesEditedRatio }) => ratio(linesEditedRatio)],
        ['Same most-changed file', ({ approachMatch }) => (approachMatch ? 'yes' : 'no'), 'left'],
      ],
      { detail: true },
    ),
    table(
      sides,
      [
        ['Task', ({ task }) => task, 'left'],
        ['Side', ({ name }) => name, 'left'],
        ['Build', ({ build }) => build, 'left'],
        ['Tests', ({ testRate }) => percent(testRate)],
        ['Progress', ({ progress }) => percent(progress)],
        ['Files', ({ filesTouched }) => filesTouched.length],
        ['Lines', ({ linesEdited }) => amount(linesEdited)],
        ['Failed by', ({ failure }) => failure?.replace('_', ' ') ?? null, 'left'],
      ],
      { detail: true },
    ),
  );
}

function progressInWords({ progress: { teacher, student, gap, interval, margin, noWorse } }: ParityFindings): string {
  if (gap === null) return 'No task shows progress yet.';
  const verdict = { yes: 'is no worse', no: 'is worse', unknown: 'is not shown to be no worse' }[noWorse];
  const bounds = interval ? ` (${span(interval, points.bareDifference)})` : '';
  return [
    `Of the way from the untouched start to all tests passing, the teacher went ${percent(teacher)} and the student ${percent(student)}.`,
    `The gap is ${points.difference(gap)}${bounds}, so within a margin of ${points.size(margin)} the student ${verdict}.`,
  ].join(' ');
}
