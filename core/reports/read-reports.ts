import type { CheckRecord } from '../check.ts';
import type { ReportFormat } from '../checks/tests.ts';
import { messageOf } from '../errors.ts';
import { quote } from '../parse.ts';
import { parseCargoLog } from './cargo-log.ts';
import { parseJunit } from './junit.ts';
import { parsePytestLog } from './pytest-log.ts';
import { parseTap } from './tap.ts';
import type { TestCase } from './test-case.ts';

export interface Report {
  /** Its path, or whatever else tells a reader which one it is. */
  name: string;
  content: Uint8Array;
}

export interface Results {
  cases: TestCase[];
  exitCode: number;
  build?: CheckRecord['build'];
}

type Parsed = Pick<Results, 'cases'> & Partial<Results>;

const parsers: Record<ReportFormat, (text: string) => Parsed> = {
  junit: (text) => ({ cases: parseJunit(text) }),
  tap: (text) => ({ cases: parseTap(text) }),
  'pytest-log': parsePytestLog,
  'cargo-log': parseCargoLog,
};

export function formatOf(path: string): ReportFormat {
  return /\.tap$/i.test(path) ? 'tap' : 'junit';
}

/** One broken report spoils them all, since it may be the one with the failures. */
export function readReports(
  reports: readonly Report[],
  format: ReportFormat | undefined,
  exitCode: number,
): Results | { problem: string } {
  const read: Parsed[] = [];
  for (const { name, content } of reports) {
    const shown = /\p{Cc}/u.test(name) ? quote(name) : name;
    if (content.length === 0) return { problem: `${shown} is empty` };
    try {
      read.push(parsers[format ?? formatOf(name)](new TextDecoder().decode(content)));
    } catch (error) {
      return { problem: `${shown} cannot be read, as ${messageOf(error).slice(0, 200)}` };
    }
  }
  // A log is text that the code under test can write, so it may add a failing exit code but never take one away.
  return {
    cases: read.flatMap(({ cases }) => cases),
    exitCode: read.find((log) => log.exitCode)?.exitCode ?? exitCode,
    build: (['error', 'warn', 'ok'] as const).find((worst) => read.some(({ build }) => build === worst)),
  };
}
