import type { TestOutcome } from '../check.ts';
import { type TestCase, worse } from './test-case.ts';

export interface PytestLog {
  cases: TestCase[];
  /** That of the tests, where a script that goes on after them has recorded it. */
  exitCode?: number;
}

const startMarker = '>>>>> Start Test Output';
const endMarker = '>>>>> End Test Output';
const troubleMarker = />>>>> (Patch Apply Failed|Reset Failed|Tests Errored|Tests Timed Out)/;
const exitMarker = />>>>> Test Exit Code:\s*(-?\d+)/g;

const outcomes: Record<string, TestOutcome> = {
  PASSED: 'passed',
  FAILED: 'failed',
  ERROR: 'errored',
  SKIPPED: 'skipped',
  XFAIL: 'skipped',
};

/** A captured log record also starts with ERROR, but is padded, and `SKIPPED [2] file:line` names no test. */
const summaryLine = /^(?:\[gw\d+\] \[ *\d+%\] )?(PASSED|FAILED|XFAIL|ERROR(?! {2})|SKIPPED(?! \[\d+\]))\s+(\S.*)$/;
const verboseEnd = /\s(PASSED|FAILED|XFAIL|ERROR|SKIPPED)( \(.{0,1000}\))?( +\[[ \d/%]+\])?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const colours = /\x1b\[[\d;]*m/g;

/** Reads what `pytest -rA` or `pytest -v` prints. Throws, with the reason, for a log of a run that did not end. */
export function parsePytestLog(text: string): PytestLog {
  const log = text.replace(colours, '');
  const trouble = troubleMarker.exec(log);
  if (trouble) throw new Error(`it says "${trouble[1]}"`);

  // The code under test can print markers too, but only between the real ones.
  const [start, end] = [log.indexOf(startMarker), log.lastIndexOf(endMarker)];
  if (start === -1 && end === -1) {
    const session = log.lastIndexOf('= test session starts =');
    if (session !== -1 && !/ in \d+\.\d+ ?s/.test(log.slice(session))) throw new Error("it lacks pytest's last line");
    return { cases: casesIn(log) };
  }
  if (start === -1 || end < start) throw new Error(`it lacks "${start === -1 ? startMarker : endMarker}"`);
  const between = casesIn(log.slice(start, end));
  const recorded = [...log.slice(end).matchAll(exitMarker)].at(-1)?.[1];
  // Markers go to standard error and results to standard output, so a log may have them out of order.
  return { cases: between.length > 0 ? between : casesIn(log), ...(recorded && { exitCode: Number(recorded) }) };
}

/** A test that both `-v` and `-rA` print is one case. */
function casesIn(log: string): TestCase[] {
  const cases = new Map<string, TestCase>();
  const lines = log.split('\n').map((line) => line.trimEnd());
  for (const [index, line] of lines.entries()) {
    const test = caseOn(line, lines[index + 1] ?? '');
    if (!test) continue;
    const earlier = cases.get(test.id);
    const aliases = [...new Set([...(earlier?.aliases ?? []), ...test.aliases])].slice(0, 16);
    cases.set(test.id, { ...worse(earlier ?? test, test), aliases });
  }
  return [...cases.values()];
}

function caseOn(line: string, nextLine: string): TestCase | null {
  const summary = summaryLine.exec(line);
  const verbose = !summary && /^[^\s:]+::/.test(line) ? verboseEnd.exec(line) : null;
  const status = (summary ?? verbose)?.[1] ?? '';
  const outcome = outcomes[status];
  if (!outcome) return null;

  const said = summary?.[2] ?? line.slice(0, verbose?.index).trimEnd();
  const id = summary && status !== 'PASSED' ? withoutMessage(said) : said.replace(/ <- \S+$/, '');
  const test: TestCase = { id, aliases: spellingsOf(id, said), outcome };
  // Before version 7, pytest gives the reason on a line of its own.
  const reason = nextLine.startsWith('  ') ? line + nextLine : line;
  return status === 'XFAIL' && !reason.includes('[NOTRUN]') ? { ...test, failedAsExpected: true } : test;
}

function withoutMessage(said: string): string {
  const [bracket, dash] = [said.indexOf('['), said.indexOf(' - ')];
  if (dash === -1) return said;
  if (bracket === -1 || dash < bracket) return said.slice(0, dash);
  const end = said.indexOf('] - ');
  return end === -1 ? said : said.slice(0, end + 1);
}

/** The test's own name, and the id as each of SWE-bench's pytest parsers would put it in an instance's lists. */
function spellingsOf(id: string, said: string): string[] {
  const firstWord = (text: string): string => text.split(/\s/, 1)[0] ?? text;
  const word = firstWord(id);
  const [open, close] = [word.indexOf('['), word.lastIndexOf(']')];
  const option = word.slice(open + 1, close);
  const shortOption = /^\/(?!\/)[^*]*$/.test(option) ? option.slice(option.lastIndexOf('/')) : option;
  return [
    id.slice(id.lastIndexOf('::', open === -1 ? id.length : open) + 1).replace(/^:/, ''),
    word,
    said.replace(/\s+/g, ' '),
    open !== -1 && open < close ? `${word.slice(0, open)}[${shortOption}]` : word,
    firstWord(id.replaceAll('MouseButton.LEFT', '1').replaceAll('MouseButton.RIGHT', '3')),
  ];
}
