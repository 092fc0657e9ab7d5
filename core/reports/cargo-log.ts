import type { CheckRecord, TestOutcome } from '../check.ts';
import { nameOf } from '../validation/file-names.ts';
import { type Suite, suitesIn } from './cargo-suites.ts';
import type { TestCase } from './test-case.ts';

const docTest = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

/** Reads what `cargo test` prints, on both streams. Throws, with the reason, for a log that contradicts itself. */
export function parseCargoLog(text: string): { cases: TestCase[]; build: CheckRecord['build'] } {
  const suites = suitesIn(text);
  const programsById = new Map<string, Map<string, number>>();
  const cases = suites.slice(1).flatMap((suite, index) => {
    const { label = `suite ${index + 1}`, program = '' } = suite.heading ?? {};
    // Cargo does not say whose `tests/api.rs` it runs, but it keeps its crates in order.
    return casesOf(suite, label).map((test) => {
      const programs = programsById.get(test.id) ?? new Map<string, number>();
      const place = programs.get(program) ?? programs.size;
      programsById.set(test.id, programs.set(program, place));
      return { ...test, id: numbered(test.id, place) };
    });
  });
  return { cases, build: buildOf(suites) };
}

function casesOf(suite: Suite, label: string): TestCase[] {
  const toCase = (name: string, outcome: TestOutcome): TestCase => ({
    id: `${label} > ${name}`,
    aliases: [name],
    outcome,
  });
  const whole = (outcome: TestOutcome): TestCase => ({ id: label, aliases: [], outcome, standsFor: 'file' });
  const { announced, summary, results } = suite;
  // It exited before its first test, or else it has a harness of its own.
  if (announced === null) return [whole('passed')];
  if (summary && results.size === 0) {
    return unnamedResults(summary).map((test, index) => ({ ...test, id: `${label} > #${index + 1}` }));
  }

  // With --nocapture a test's own output can part its name from its result, so the summary has the last word.
  const failures = new Set(summary?.failures);
  const settled = [...results].map(([name, said]): [string, TestOutcome] => [
    name,
    failures.has(name) ? 'failed' : (said ?? 'passed'),
  ]);
  const count = (outcome: TestOutcome): number => settled.filter(([, each]) => each === outcome).length;
  const isWhole = settled.length === announced && summary?.failed === count('failed');
  const stableName = stableNames([...results.keys()]);
  if (isWhole && summary?.ignored === count('skipped')) {
    return settled.map(([name, outcome]) => toCase(stableName(name), outcome));
  }
  // With more names than tests, or a summary that disagrees, there is no telling which of the passes are real.
  const doubtsPasses = summary !== null || settled.length > announced;
  const known = settled.map(([name, outcome]) =>
    toCase(stableName(name), outcome === 'passed' && (doubtsPasses || !results.get(name)) ? 'errored' : outcome),
  );
  return [...known, whole('errored')];
}

/** `-q` names only the tests that failed. Numbering all of them, passes first, keeps the list the same between runs. */
function unnamedResults({ passed, failed, ignored, failures }: NonNullable<Suite['summary']>): Omit<TestCase, 'id'>[] {
  const some = (length: number, outcome: TestOutcome, names: string[] = []): Omit<TestCase, 'id'>[] =>
    Array.from({ length }, (_, index) => ({ outcome, aliases: names.slice(index, index + 1) }));
  return [...some(passed, 'passed'), ...some(failed, 'failed', failures), ...some(ignored, 'skipped')];
}

/** A doc test's name has its line, which any edit above it moves, and a path that differs between Cargo's versions. */
function stableNames(names: readonly string[]): (name: string) => string {
  const examples = names
    .flatMap((name) => {
      const [, path = '', item, line] = docTest.exec(name) ?? [];
      return line ? { name, item: item || nameOf(path), line: Number(line) } : [];
    })
    .sort((a, b) => a.line - b.line);
  const [counts, stable] = [new Map<string, number>(), new Map<string, string>()];
  for (const { name, item } of examples) {
    const place = counts.get(item) ?? 0;
    counts.set(item, place + 1);
    stable.set(name, numbered(item, place));
  }
  return (name) => stable.get(name) ?? name;
}

function numbered(name: string, place: number): string {
  return place === 0 ? name : `${name} #${place + 1}`;
}

function buildOf(suites: readonly Suite[]): CheckRecord['build'] {
  const said = suites.flatMap(({ after }) => after);
  const says = (pattern: RegExp): boolean => said.some((line) => pattern.test(line));
  const hasBuilt = suites.length > 1 || says(/^ +Finished /);
  if (says(hasBuilt ? /^error(\[E\d+\]|: could not compile)/ : /^error[:[]/)) return 'error';
  if (!hasBuilt) return undefined;
  return says(/^warning[:[]/) ? 'warn' : 'ok';
}
