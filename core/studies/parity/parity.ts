import { meanOf } from '../../analysis/arm-report.ts';
import { buildReport, tidied } from '../../analysis/build-report.ts';
import type { Gate } from '../../analysis/report.ts';
import { InputError } from '../../errors.ts';
import { groupBy } from '../../group-by.ts';
import { quote } from '../../parse.ts';
import { count } from '../../render/figures.ts';
import { tidy } from '../../score.ts';
import { sum } from '../../statistics/summaries.ts';
import type { Evidence, Study, Trial } from '../study.ts';
import { type Pair, TaskPairs, type Work } from './compare-sides.ts';
import { observe, type ParityFacts } from './observe.ts';
import { render } from './render.ts';
import type { ParityFindings, ParityOptions, TaskParity } from './shapes.ts';

const fewestTasks = 3;
const defaultMargin = 0.1;

/** Can the second arm, the student, replace the first? On hard tasks both often fail, so it weighs partial progress. */
export const parity: Study<ParityOptions, ParityFacts, ParityFindings> = {
  measures: ['start', 'changes'],
  observe,
  render,

  check(_options, arms, tasks) {
    if (arms.length !== 2)
      throw new InputError(
        `experiment: study: parity takes two arms, the teacher and then the student, and there are ${arms.length}`,
      );
    const shared = tasks.find(({ verifier }) => verifier.mode !== 'fresh');
    if (shared) {
      const cause = `task ${quote(shared.name)} is not graded from a snapshot, so its untouched start cannot be`;
      throw new InputError(`experiment: study: ${cause}; give its task.toml a [proctor] table`);
    }
  },

  analyse({ thresholds, exclude }, evidence) {
    const [teacher = '', student = ''] = evidence.analysis.arms;
    const planned = [...groupBy(evidence.trials, ({ task }) => task)];
    const compared = planned
      .map(([task, trials]) => new TaskPairs(task, pairsOf(trials, teacher), exclude))
      .filter(({ pairs }) => pairs.length > 0);
    const tasks = compared.map((each) => each.summary());
    const overTasks = (figureOf: (task: TaskParity) => number | null): number | null =>
      meanOf(tasks.flatMap((task) => figureOf(task) ?? []));
    const pairs = compared.flatMap((each) => each.pairs);
    const countOf = (teacherPassed: boolean, studentPassed: boolean): number =>
      pairs.filter((pair) => passed(pair.teacher) === teacherPassed && passed(pair.student) === studentPassed).length;

    const findings: ParityFindings = tidied({
      kind: 'parity',
      teacher,
      student,
      teacherPassRate: overTasks((task) => task.teacher.passRate),
      studentPassRate: overTasks((task) => task.student.passRate),
      agreement: meanOf(compared.map((each) => each.pairs.filter(isAgreed).length / each.pairs.length)),
      table: {
        bothPassed: countOf(true, true),
        onlyTeacher: countOf(true, false),
        onlyStudent: countOf(false, true),
        bothFailed: countOf(false, false),
      },
      partialAgreement: overTasks(lowerRate),
      filesJaccard: overTasks((task) => task.filesJaccard),
      approachMatchRate: overTasks((task) => Number(task.approachMatch)),
      progress: progressOf(compared, evidence),
      tasks,
    });
    const lost = planned.filter(([name, trials]) => !tasks.some(({ task }) => task === name) && trials.some(isLost));
    return { findings, gate: gateOf(tasks, lost.length, thresholds), warnings: warningsOf(findings) };
  },
};

function pairsOf(trials: readonly Trial<ParityFacts>[], teacherArm: string): Pair[] {
  return [...groupBy(trials, ({ repeat }) => String(repeat)).values()].flatMap((both) => {
    const [teacher, student] = [true, false].map((isTeacher): Work | null => {
      const { run, facts } = both.find(({ arm }) => (arm === teacherArm) === isTeacher) ?? {};
      return run && facts ? { run, ...facts } : null;
    });
    return teacher && student ? { teacher, student } : [];
  });
}

const passed = ({ failure }: Work): boolean => failure === null;
const isAgreed = ({ teacher, student }: Pair): boolean => passed(teacher) === passed(student);
const lowerRate = ({ teacher, student }: TaskParity): number => Math.min(teacher.testRate, student.testRate);
/** A task that a cap or an early stop never reached was not picked for how it went. */
const isLost = ({ run, standing }: Trial<ParityFacts>): boolean => run !== null && standing !== 'scored';

/** The experiment's own test, on progress in place of its metric. */
function progressOf(
  compared: readonly TaskPairs[],
  { trials, analysis, report }: Evidence<ParityFacts, never>,
): ParityFindings['progress'] {
  const byTask = new Map(compared.map((each) => [each.task, each]));
  const observations = trials.map(({ facts, ...trial }) => {
    const value = facts && byTask.get(trial.task)?.progressOf({ ...facts, run: trial.run ?? '' });
    return { ...trial, value: value ?? null };
  });
  const margin = (analysis.range && analysis.margin) || defaultMargin;
  const { arms, comparisons } = buildReport(observations, {
    ...analysis,
    range: [0, 1],
    margin,
    complete: report.final,
  });
  const { difference = null, interval = null, noWorse } = comparisons[0] ?? {};
  const [teacher = null, student = null] = arms.map(({ mean }) => mean);
  return { teacher, student, gap: difference, interval, margin, noWorse: noWorse ?? 'unknown' };
}

/** A task that was begun and has no pair counts as 0, or an outage on the hard ones would pass the gate. */
function gateOf(tasks: readonly TaskParity[], lost: number, thresholds: ParityOptions['thresholds']): Gate {
  if (tasks.length < fewestTasks)
    return {
      passed: false,
      reason: `parity needs ${fewestTasks} tasks that both arms have a score on, and has ${tasks.length}`,
    };
  const values = {
    partialAgreement: tasks.map(lowerRate),
    filesJaccard: tasks.flatMap((task) => task.filesJaccard ?? []),
  };
  const verdicts = (['partialAgreement', 'filesJaccard'] as const).map((name): Gate => {
    if (values[name].length === 0) return { passed: false, reason: 'neither arm changed a file' };
    const value = tidy(sum(values[name]) / (values[name].length + lost));
    const passed = value >= thresholds[name];
    return {
      passed,
      reason: `${name} is ${Number(value.toFixed(6))}, ${passed ? 'at or above' : 'under'} ${thresholds[name]}`,
    };
  });
  const passed = verdicts.every((verdict) => verdict.passed);
  const reasons = verdicts.filter((verdict) => verdict.passed === passed).map(({ reason }) => reason);
  return {
    passed,
    reason: `${reasons.join(', and ')}${lost > 0 ? `, counting ${count(lost, 'task')} without a pair as 0` : ''}`,
  };
}

function warningsOf({ tasks, partialAgreement }: ParityFindings): string[] {
  const start = meanOf(tasks.flatMap(({ startTestRate }) => startTestRate ?? []));
  const solved = tasks.filter(({ startTestRate }) => startTestRate === 1).length;
  return [
    ...(start && partialAgreement && tidy(start) >= partialAgreement
      ? ['The untouched start has as high a partial agreement, so it credits no work.']
      : []),
    ...(solved > 0
      ? [`Every test passes at the start of ${count(solved, 'task')}, so no progress can be shown there.`]
      : []),
  ];
}
