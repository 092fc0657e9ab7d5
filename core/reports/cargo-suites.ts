import type { TestOutcome } from '../check.ts';
import { limits } from '../limits.ts';

/** The part of Cargo's log that one test program printed. */
export interface Suite {
  /** Cargo's line about the program, which `-q` leaves out. Only `program` has a hash. */
  heading: { label: string; program: string } | null;
  announced: number | null;
  /** Null for a test that was named, and whose result is not on the same line. */
  results: Map<string, TestOutcome | null>;
  /** Whether it has gone on to show what its tests printed, where any line may be forged. */
  isQuoting: boolean;
  summary: { passed: number; failed: number; ignored: number; failures: string[] } | null;
  /** Cargo's own lines, up to the next program. */
  after: string[];
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const colours = /\x1b(\[[\d;]*m|\(B)|\x0f/g;
const longestLine = 1000;

// A program that ends in mid-line leaves these at the end of that line.
const programLine = / {5}Running (?:(unittests )?(\S.{0,200}) \(|`)?((?:\S{0,400}\/)?([\w-]{1,100})-[\da-f]{16})[)` ]/;
const docsLine = / {3}Doc-tests ([\w-]+)$/;
const summaryLine = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/;
const resultLine = /^test (.+?) \.\.\.(?: (.*))?$/;
const resultInMidLine = /test ([\w:#]+)(?: - should panic)? \.\.\.(?: |$)/g;
const modeSuffix = /( - (should panic|compile fail|compile))? *$/;

/** The first has no program: it holds what Cargo said while it built. */
export function suitesIn(log: string): Suite[] {
  const lines = log.replace(colours, '').split(/\r?\n/).map(shortened);
  let suite = newSuite(null);
  const suites = [suite];
  const begin = (heading: Suite['heading']): void => {
    if (suites.length > limits.cargoPrograms) throw new Error(`it has over ${limits.cargoPrograms} test programs`);
    suite = newSuite(heading);
    suites.push(suite);
  };
  let tests = 0;

  for (const [index, line] of lines.entries()) {
    const isOpen = suite.announced !== null && suite.summary === null;
    const counts = summaryLine.exec(line)?.slice(1).map(Number);
    if (counts) {
      const [passed = 0, failed = 0, ignored = 0] = counts;
      const fits = ({ announced }: Suite): boolean => announced === passed + failed + ignored;
      if (!isOpen) {
        // What was taken for the end of a program was then among its tests' output, and so was all that followed.
        suites.length = suites.findLastIndex((earlier) => earlier.isQuoting && fits(earlier)) + 1;
        if (suites.length === 0) throw new Error('it has a "test result" line that belongs to no test program');
        suite = Object.assign(suites.at(-1) as Suite, { after: [] });
      }
      if (fits(suite)) suite.summary = { passed, failed, ignored, failures: failuresBefore(lines, index) };
      continue;
    }
    if (isOpen && suite.isQuoting) continue;

    const heading = headingOn(line);
    const announced = /^running (\d+) tests?$/.exec(line)?.[1];
    if (isOpen && (line === 'failures:' || line === 'successes:')) suite.isQuoting = true;
    else if (isOpen) noteResults(suite, line);
    else suite.after.push(line);
    if (heading) begin(heading);
    if (announced === undefined) continue;
    // Since the 2024 edition, a crate's doc tests may come in two batches.
    if (suite.announced !== null || suites.length === 1)
      begin(suite.heading?.program === 'rustdoc' ? suite.heading : null);
    suite.announced = Number(announced);
    tests += suite.announced;
    if (tests > limits.cargoTests) throw new Error(`it announces over ${limits.cargoTests} tests`);
  }
  return suites;
}

function newSuite(heading: Suite['heading']): Suite {
  return { heading, announced: null, results: new Map(), isQuoting: false, summary: null, after: [] };
}

/** The code under test chooses its lines, and only their ends can be Cargo's. */
function shortened(line: string): string {
  return line.length > longestLine ? `${line.slice(0, longestLine / 2)} ${line.slice(-longestLine / 2)}` : line;
}

function headingOn(line: string): Suite['heading'] {
  const crate = docsLine.exec(line)?.[1];
  if (crate) return { label: `${crate.replaceAll('-', '_')} (docs)`, program: 'rustdoc' };
  const start = line.lastIndexOf('     Running ');
  const [, isUnit, source, program, name = ''] = (start >= 0 && programLine.exec(`${line.slice(start)} `)) || [];
  if (!program) return null;
  return { label: isUnit ? `${name} (${source})` : (source ?? name), program };
}

function noteResults({ results }: Suite, line: string): void {
  const note = (name: string, outcome: TestOutcome | null): void => {
    if (results.get(name) !== 'failed') results.set(name, outcome ?? results.get(name) ?? null);
  };
  const [, name, said = ''] = resultLine.exec(line) ?? [];
  if (name) note(name.trimEnd().replace(modeSuffix, ''), outcomeOf(said));
  for (const { 0: found, 1: glued = '', index } of (name ? said : line).matchAll(resultInMidLine))
    note(glued, outcomeOf((name ? said : line).slice(index + found.length)));
}

function outcomeOf(said: string): TestOutcome | null {
  if (said === 'ok') return 'passed';
  if (said === 'FAILED') return 'failed';
  return /^ignored(,|$)/.test(said) ? 'skipped' : null;
}

/** The list of names that stands between the last `failures:` and a summary. */
function failuresBefore(lines: readonly string[], summary: number): string[] {
  let start = summary - 1;
  while (lines[start - 1]?.startsWith('    ')) start -= 1;
  return lines[start - 1] === 'failures:' ? lines.slice(start, summary - 1).map((line) => line.trim()) : [];
}
