import type { CheckOf } from '../../../core/checks/check-definition.ts';
import { isLog } from '../../../core/checks/tests.ts';
import { below } from '../../../core/file-tree.ts';
import { judgeFix, judgeStart, type SuiteRun, type Version } from '../../../core/findings/judge-fix.ts';
import { reportedRun } from '../../../core/from-commit/commit-task.ts';
import { limits } from '../../../core/limits.ts';
import { clip, paragraphs } from '../../../core/text.ts';
import { readTemplate } from '../../tasks/templates.ts';
import { FreshCopies, leavingNoProcess } from '../fresh-copies.ts';
import type { Grade, Grader, Verdict } from '../grader.ts';
import type { Submission } from '../submission.ts';
import { gradeTests } from './tests.ts';

type Tried = Version & Pick<Verdict, 'output' | 'cases' | 'tests' | 'flags'>;

/** The start is tried first, so that none of the submission's code has run when the baseline is taken. */
export const gradeFix: Grade<'fix'> = (check, grader) =>
  FreshCopies.during(grader, async (copies) => {
    const { submission } = grader;
    // The submission's reports replace these, so they could not be read again after a restart.
    const before = await grader.once('baseline', () => tryVersion(check, grader, copies, 'before', submission.start()));
    const unsound = judgeStart(before);
    if (unsound) return { ...unsound, output: before.output };

    const after = await grader.once('outcome', () =>
      tryVersion(check, grader, copies, 'after', submission, before.suite.passed),
    );
    const { output, cases, tests, flags } = after;
    return { ...judgeFix(before, after), output, cases, tests, flags };
  });

async function tryVersion(
  check: CheckOf<'fix'>,
  grader: Grader,
  copies: FreshCopies,
  name: string,
  version: Submission,
  mustPass: string[] = [],
): Promise<Tried> {
  const script = await copies.runScript(name, version, check);

  const { run, report } = isLog(check.format) ? check : reportedRun(check.run, check.report);
  await copies.lay(name, version, run === check.run ? [] : below('reporting', await readTemplate('reporting')));
  const command = leavingNoProcess(run);
  const part = grader.part(name);
  const {
    reason,
    detail,
    cases = [],
    tests,
    flags,
    output,
  } = await gradeTests(
    { ...check, kind: 'tests', run: command, report, require: [], failToPass: mustPass, partial: false },
    part,
  );
  const { exitCode } = await part.collect('run');
  const passed = cases.flatMap(([id, outcome]) => (outcome === 'passed' ? id : []));
  const suite: SuiteRun = { exitCode, passed, reported: cases.length, reason, detail };
  const printed = paragraphs(script.output && `[The script]\n${script.output}`, output && `[The tests]\n${output}`);
  return { script: script.runs, suite, output: clip(printed, limits.outputKeptBytes), cases, tests, flags };
}
