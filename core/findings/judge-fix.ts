import { z } from 'zod';
import type { FailureReason } from '../check.ts';
import { describeRuns, outcomeOf, type ScriptRun } from './script-runs.ts';

export const fixFactsSchema = z.object({
  sound: z
    .boolean()
    .describe('Whether the script holds, and some test passes, at the start. If not, nothing is judged'),
  closed: z.boolean().describe('Whether the script now ends by itself, and never with 0'),
  intact: z.boolean().describe('Whether every test that passed at the start still does'),
  evidence: z.enum(['tests', 'exit-code']).describe('What `intact` was read from'),
});
export type FixFacts = z.infer<typeof fixFactsSchema>;

/** One run of the test command, as a `tests` check saw it. */
export interface SuiteRun {
  /** Null if it did not end by itself. */
  exitCode: number | null;
  passed: string[];
  reported: number;
  reason?: FailureReason | undefined;
  detail: string;
}

export interface Version {
  script: ScriptRun[];
  suite: SuiteRun;
}

export interface FixVerdict {
  status: 'PASS' | 'FAIL';
  detail: string;
  fix: FixFacts;
}

/** The verdict on any work for a finding that nothing could close or break, or else null. */
export function judgeStart({ script, suite }: Version): FixVerdict | null {
  const hasBaseline = suite.reported > 0 ? suite.passed.length > 0 : suite.exitCode === 0 && suite.reason !== 'canary';
  const flaw = outcomeOf(script) === 'held' ? !hasBaseline && `no test passes (${suite.detail})` : describeRuns(script);
  if (!flaw) return null;
  const fix = { sound: false, closed: false, intact: false, evidence: evidenceOf(suite) };
  return { status: 'FAIL', detail: `the finding is unsound: at the start, ${flaw}`, fix };
}

/** `after.suite` was judged with the tests that passed before as those that must pass. */
export function judgeFix(before: Version, after: Version): FixVerdict {
  const closed = outcomeOf(after.script) === 'false';
  const evidence = evidenceOf(before.suite);
  const { reason, exitCode, detail } = after.suite;
  // A linter in the command may have been failing all along.
  const wasSo = reason === 'exit-code' && before.suite.reason === reason;
  const intact = evidence === 'tests' ? reason === undefined || wasSo : exitCode === 0 && reason !== 'canary';
  const ofSuite = evidence === 'tests' || exitCode === null ? detail : `the test command exits with ${exitCode}`;
  return {
    status: closed && intact ? 'PASS' : 'FAIL',
    detail: [
      closed ? 'closed' : `not closed: ${describeRuns(after.script)}`,
      `${intact ? 'intact' : 'not intact'}: ${ofSuite}`,
    ].join('; '),
    fix: { sound: true, closed, intact, evidence },
  };
}

function evidenceOf({ reported }: SuiteRun): FixFacts['evidence'] {
  return reported > 0 ? 'tests' : 'exit-code';
}
