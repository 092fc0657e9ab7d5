import type { CheckOf } from '../../../core/checks/check-definition.ts';
import { languages, typeOfFile } from '../../../core/matching/file-types.ts';
import { failure } from '../../../core/matching/findings.ts';
import { applyEdits, disguised } from '../../../core/mutation/edits.ts';
import { judgeMutants, type Mutant, type Tried } from '../../../core/mutation/judge-mutants.ts';
import { ranked } from '../../../core/mutation/rank.ts';
import { inTurns, spread } from '../../../core/mutation/spread.ts';
import { quote } from '../../../core/parse.ts';
import { withInspector } from '../../inspection/inspector.ts';
import type { Grade, Verdict } from '../grader.ts';
import type { Source } from '../submission.ts';
import { type Code, Trials } from '../trials.ts';

/** A fault in a test would catch itself. */
const testFiles = [
  '*.{test,spec}.*',
  '__tests__',
  'test_*.py',
  '*_test.{py,go}',
  'conftest.py',
  '/test',
  '/tests',
  '**/src/test',
];
/** How many mutants may be tried for each that counts, as some do not build. */
const triesPerMutant = 3;

export const gradeMutation: Grade<'mutation'> = async (check, grader) => {
  const sources = await grader.submission.sources(check.paths, [...check.exclude, ...testFiles]);
  const { mutants, problems } = await chooseMutants(check, sources);
  if (problems.length > 0) return failure(problems.map((problem) => `${problem}, so it cannot be mutated`));
  if (mutants.length === 0) {
    return {
      status: 'NOT_ATTEMPTED',
      detail: `there is nothing to mutate in ${check.paths.map((glob) => quote(glob)).join(' or ')}`,
    };
  }

  const paths = new Set(mutants.map(({ path }) => path));
  const code = sources.filter((source): source is Code => paths.has(source.path));
  const trials = new Trials(check, grader, code);
  await trials.begin();
  const verdict = await tryMutants(check, trials, mutants);
  await trials.end();
  return verdict;
};

/**
 * Unless they are ranked, files take turns, so that one long file does not get them all. The same submission always gets
 * the same mutants.
 */
function chooseMutants(
  check: CheckOf<'mutation'>,
  sources: Source[],
): Promise<{ mutants: Mutant[]; problems: string[] }> {
  const { rank, maxTries: most = check.maxMutants * triesPerMutant } = check;
  return withInspector(check.timeoutSeconds, async (ask) => {
    const problems: string[] = [];
    const byFile = [];
    for (const source of sources) {
      const { path } = source;
      if ('problem' in source) {
        problems.push(`${quote(path)} ${source.problem}`);
        continue;
      }
      const language = check.language ?? typeOfFile(languages, path) ?? 'javascript';
      const options = { language, faults: check.faults, near: rank?.near, isTyped: check.build !== undefined, most };
      const sites = await ask(path, 'mutationSites', source.text, options);
      if ('problem' in sites) problems.push(`${quote(path)} ${sites.problem}`);
      else if (sites.length > 0)
        byFile.push(sites.map((site) => ({ mutant: { ...site, path }, text: source.text, language })));
    }

    const mutants: Mutant[] = [];
    const ordered = rank ? ranked(byFile.flat(), rank) : inTurns(spread(byFile).slice(0, most));
    for (const { mutant, text, language } of ordered) {
      if (mutants.length === most) break;
      if (await ask(mutant.path, 'parsesWith', text, mutant.fault, language)) mutants.push(mutant);
    }
    return { mutants, problems };
  });
}

async function tryMutants(check: CheckOf<'mutation'>, trials: Trials, mutants: Mutant[]): Promise<Verdict> {
  const baseline = await trials.run(({ text }) => text);
  if (baseline.exitCode === check.notAttemptedExit) {
    return {
      status: 'NOT_ATTEMPTED',
      detail: `exit code ${baseline.exitCode}: there is nothing to check`,
      output: baseline.output,
    };
  }
  if (baseline.outcome !== 'survived') {
    const reason = baseline.outcome === 'late' ? 'timeout' : undefined;
    return { status: 'FAIL', reason, detail: `with no fault seeded, ${baseline.ending}`, output: baseline.output };
  }

  const tried: Tried[] = [];
  const outOfTime = (): Verdict => ({
    status: 'FAIL',
    reason: 'timeout',
    detail: `stopped at the check's limit of ${check.timeoutSeconds} s, with ${tried.length} of the mutants tried`,
  });
  for (const mutant of mutants) {
    if (tried.filter(({ outcome }) => outcome !== 'unbuilt').length === check.maxMutants) break;
    const { outcome } = await trials.run(({ path, text }) =>
      applyEdits(text, path === mutant.path ? [mutant.fault] : []),
    );
    if (outcome === 'late') return outOfTime();
    tried.push({ mutant, outcome });
  }

  // Coming last, the control also shows up tests that pass only once, and leaves any outside cache without a fault.
  const noticed = tried.filter(({ outcome }) => outcome !== 'survived').map(({ mutant }) => mutant);
  const control = await trials.run(({ path, text }) =>
    disguised(
      text,
      noticed.filter((mutant) => mutant.path === path),
    ),
  );
  if (control.outcome === 'late') return outOfTime();
  if (control.outcome === 'survived') return judgeMutants(check, tried);
  return {
    status: 'FAIL',
    detail: `with the code rewritten to do just the same, ${control.ending}, so a failure says nothing of its behaviour`,
    output: control.output,
  };
}
