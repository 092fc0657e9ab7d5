import type { TestOutcome } from '../check.ts';
import { messageOf } from '../errors.ts';
import { quote } from '../parse.ts';
import { parseJunit, type TestCase } from './junit.ts';

export interface TestsEvidence {
  /** Null when the command wrote no report. */
  report: Uint8Array | null;
  reportPath: string;
  exitCode: number;
  require: readonly string[];
}

export interface TestsVerdict {
  passed: boolean;
  detail: string;
  /** Absent when there was no readable report. */
  tests?: Record<TestOutcome, number>;
}

const namesShown = 10;

/** Passes only on positive evidence: tests ran, none failed, the required ones passed, and the exit code agrees. */
export function judgeTests({ report, reportPath, exitCode, require }: TestsEvidence): TestsVerdict {
  const noResults = (cause: string): TestsVerdict => ({
    passed: false,
    detail: `no results: ${cause}; the command exited with ${exitCode}`,
  });
  if (report === null) return noResults(`${reportPath} was not written`);
  if (report.length === 0) return noResults(`${reportPath} is empty`);

  let cases: TestCase[];
  try {
    cases = parseJunit(new TextDecoder().decode(report));
  } catch (error) {
    return noResults(`${reportPath} cannot be read, as ${messageOf(error).slice(0, 200)}`);
  }

  const silentFiles = new Set(cases.filter((test) => standsForAFile(test) && !require.includes(test.name)));
  const tests = cases.filter((test) => !silentFiles.has(test));
  const counts = { passed: 0, failed: 0, errored: 0, skipped: 0 };
  for (const test of tests) counts[test.outcome] += 1;

  const failing = tests.filter((test) => test.outcome === 'failed' || test.outcome === 'errored');
  const executed = counts.passed + failing.length;
  const present = new Set(tests.flatMap(idsOf));
  const skipped = new Set(tests.filter((test) => test.outcome === 'skipped').flatMap(idsOf));
  const problems = [
    executed === 0 && 'no results: no test was executed',
    listed(`${failing.length} of ${executed} tests failed`, namesOf(failing)),
    listed('test files that exited early or have no tests', namesOf([...silentFiles])),
    listed(
      'required tests that were skipped',
      require.filter((id) => skipped.has(id)),
    ),
    listed(
      'required tests that did not run',
      require.filter((id) => !present.has(id)),
    ),
    failing.length === 0 && exitCode !== 0 && `the report shows no failure, but the command exited with ${exitCode}`,
    failing.length > 0 && exitCode === 0 && 'the command exited with 0 in spite of the failures',
  ].filter((problem) => problem !== false);

  if (problems.length > 0) return { passed: false, detail: problems.join('; '), tests: counts };
  const detail = `${counts.passed} ${counts.passed === 1 ? 'test' : 'tests'} passed`;
  return { passed: true, detail: counts.skipped > 0 ? `${detail}, ${counts.skipped} skipped` : detail, tests: counts };
}

/** node:test reports a file that exits early, or has no tests, as one passing case named by the file's path. */
function standsForAFile({ name, classname, outcome }: TestCase): boolean {
  return outcome === 'passed' && classname === 'test' && /^(\S+|\.{0,2}\/.*\.test)\.[cm]?[jt]s$/.test(name);
}

/** Every way to require a test. Node 20 escapes the quotes in a name twice. */
function idsOf({ name, classname }: TestCase): string[] {
  return [name, name.replaceAll('&quot;', '"')].flatMap((spelling) => [spelling, `${classname}.${spelling}`]);
}

function namesOf(tests: readonly TestCase[]): string[] {
  return tests.map((test) => test.name);
}

function listed(heading: string, names: readonly string[]): string | false {
  if (names.length === 0) return false;
  const shown = names.slice(0, namesShown).map((name) => quote(name));
  const rest = names.length > namesShown ? ` and ${names.length - namesShown} more` : '';
  return `${heading}: ${shown.join(', ')}${rest}`;
}
