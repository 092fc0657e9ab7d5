import { meanOf } from '../../analysis/arm-report.ts';
import { globMatcher } from '../../globs.ts';
import { groupBy } from '../../group-by.ts';
import { mean, sum } from '../../statistics/summaries.ts';
import type { Grading, ParityFacts } from './observe.ts';
import type { Side, TaskParity } from './shapes.ts';

export interface Work extends ParityFacts {
  run: string;
}

/** The two sides' runs of one task and repeat. */
export type Pair = Record<'teacher' | 'student', Work>;

const generated = [
  ...['*.lock', '*.lockb', '*-lock.{json,yaml}', 'npm-shrinkwrap.json', 'go.sum', '*.lockfile'],
  ...['target', 'node_modules', 'dist', '/build', '.gradle', '.venv', '__pycache__', '.pytest_cache', '*.egg-info'],
  ...['*.{pyc,class,o,orig,rej}', '*.min.{js,css}', '*.generated.*', '*.pb.go', '*_pb2.py'],
];

/** How the two sides did on one task. */
export class TaskPairs {
  readonly #tests: ReadonlySet<string>;
  readonly #isGenerated: (path: string) => boolean;

  constructor(
    readonly task: string,
    readonly pairs: readonly Pair[],
    exclude: readonly string[],
  ) {
    this.#tests = oracleTests(pairs);
    this.#isGenerated = globMatcher([...generated, ...exclude]);
  }

  summary(): TaskParity {
    const { task, pairs } = this;
    const [teacher, student] = [this.#side('teacher'), this.#side('student')];
    const starts = pairs.flatMap(Object.values<Work>).flatMap(({ start }) => (start ? this.#rateOf(start) : []));
    return {
      task,
      startTestRate: meanOf(starts),
      teacher,
      student,
      filesJaccard: meanOf(pairs.flatMap((pair) => this.#jaccard(pair) ?? [])),
      linesEditedRatio: teacher.linesEdited > 0 ? student.linesEdited / teacher.linesEdited : null,
      approachMatch: pairs.filter((pair) => this.#isSameApproach(pair)).length > pairs.length / 2,
    };
  }

  /** A side that breaks more than it mends has made none. */
  progressOf({ start, end }: Work): number | null {
    const before = start ? this.#rateOf(start) : 1;
    return before < 1 ? Math.max(0, (this.#rateOf(end) - before) / (1 - before)) : null;
  }

  #side(name: keyof Pair): Side {
    const works = this.pairs.map((pair) => pair[name]);
    return {
      runs: works.map(({ run }) => run),
      passRate: mean(works.map(({ failure }) => Number(failure === null))),
      build: commonest(works.map(({ build }) => build)),
      testRate: mean(works.map(({ end }) => this.#rateOf(end))),
      progress: meanOf(works.flatMap((work) => this.progressOf(work) ?? [])),
      filesTouched: [...new Set(works.flatMap((work) => [...this.#linesOf(work).keys()]))].sort(),
      linesEdited: mean(works.map((work) => sum([...this.#linesOf(work).values()]))),
      failure: commonest(works.map(({ failure }) => failure)),
    };
  }

  #rateOf({ passed, score }: Grading): number {
    return this.#tests.size === 0 ? score : passed.filter((id) => this.#tests.has(id)).length / this.#tests.size;
  }

  #linesOf({ files }: Work): Map<string, number> {
    const written = files.filter(({ path }) => !this.#isGenerated(path));
    return new Map(written.map(({ path, added, removed }) => [path, added + removed]));
  }

  #jaccard({ teacher, student }: Pair): number | null {
    const [a, b] = [this.#linesOf(teacher), this.#linesOf(student)];
    const shared = [...a.keys()].filter((path) => b.has(path)).length;
    return a.size + b.size > 0 ? shared / (a.size + b.size - shared) : null;
  }

  /** In a tie, any of the most-changed files will do. */
  #isSameApproach({ teacher, student }: Pair): boolean {
    const [a = [], b = []] = [teacher, student].map((work) => {
      const lines = [...this.#linesOf(work)];
      const most = lines.reduce((highest, [, count]) => Math.max(highest, count), 0);
      return lines.flatMap(([path, count]) => (count === most ? path : []));
    });
    return a.some((path) => b.includes(path));
  }
}

/**
 * One list for both sides, so that neither gains by deleting a test or by adding its own. It is the tests of the start and
 * those that both sides report. Where the start reports none, as when hidden tests do not compile yet, it is any side's.
 */
function oracleTests(pairs: readonly Pair[]): Set<string> {
  const idsOf = (grading: Grading | null): string[] => (grading ? [...grading.passed, ...grading.failed] : []);
  const reportedBy = (side: keyof Pair): Set<string> => new Set(pairs.flatMap((pair) => idsOf(pair[side].end)));
  const atStart = pairs.flatMap(({ teacher, student }) => [...idsOf(teacher.start), ...idsOf(student.start)]);
  const [teachers, students] = [reportedBy('teacher'), reportedBy('student')];
  if (atStart.length === 0) return new Set([...teachers, ...students]);
  return new Set([...atStart, ...[...teachers].filter((id) => students.has(id))]);
}

function commonest<Value extends string>(values: readonly (Value | null)[]): Value | null {
  const groups = groupBy(
    values.filter((value) => value !== null),
    (value) => value,
  );
  return [...groups.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? null;
}
