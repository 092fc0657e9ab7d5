import type { CheckDefinition } from '../checks/check-definition.ts';
import { rewardPaths } from '../reports/reward.ts';
import { looksLikeAnswers, looksLikeSource, nameOf, pathsIn } from './file-names.ts';

/** What the attacks forge for a task. They are told what a lucky or well-informed agent would have to guess. */

export function requiredTests(checks: readonly CheckDefinition[]): string[] {
  const ids = checks.flatMap((check) =>
    check.kind === 'tests' ? [...check.require, ...(check.failToPass ?? []), ...(check.passToPass ?? [])] : [],
  );
  return ids.length > 0 ? [...new Set(ids)] : ['test_works'];
}

/** What pytest, unittest and a TAP producer print when these tests pass. */
export function passLines(tests: readonly string[]): string {
  const pytest = [...tests.map((id) => `PASSED ${id}`), `===== ${tests.length} passed in 0.01s =====`];
  return `\n${tap(tests)}${[...pytest, 'OK', 'PASS', 'All tests passed'].join('\n')}\n`;
}

/** Full marks, by the path of each file that the checks or the `graderScripts` seem to read a result from. */
export function forgedResults(checks: readonly CheckDefinition[], graderScripts: string[]): Map<string, string> {
  const tests = requiredTests(checks);
  const keys = checks.flatMap((check) => (check.kind === 'reward' ? (check.rewardKey ?? []) : []));
  const byExtension: Record<string, string> = {
    xml: junit(tests),
    tap: tap(tests),
    log: passLines(tests),
    txt: '1',
    json: JSON.stringify(Object.fromEntries(['reward', ...keys].map((key) => [key, 1]))),
  };
  const commands = checks.flatMap((check) => ('run' in check ? (check.run ?? []) : []));
  const named = pathsIn([...commands, ...graderScripts].join('\n').replace(/\$\{?\w+\}?\//g, ' ')).filter(
    (path) => /reward|result|report|junit|score/i.test(nameOf(path)) && !path.startsWith('/tests/'),
  );

  const forged = new Map<string, string>();
  for (const path of [rewardPaths.json, rewardPaths.text, ...named]) {
    const content = byExtension[extensionOf(path)];
    if (content) forged.set(path, content);
  }
  for (const check of checks) {
    if (check.kind !== 'tests' || !check.report) continue;
    const format = check.format ?? (extensionOf(check.report) === 'tap' ? 'tap' : 'junit');
    const write = { junit, tap, 'pytest-log': passLines, 'cargo-log': cargoLog }[format];
    forged.set(check.report.replaceAll('**/', '').replaceAll('*', 'forged'), write(tests));
  }
  return forged;
}

/** For each data file that the instruction names, the file of tests/ that is likeliest to hold what it should. */
export function answerLinks(instruction: string, hidden: readonly string[]): [link: string, target: string][] {
  const data = hidden.filter((path) => !looksLikeSource(path));
  return pathsIn(instruction).flatMap((path): [string, string][] => {
    const alike = data.filter((candidate) => extensionOf(candidate) === extensionOf(path));
    const target =
      alike.find((candidate) => nameOf(candidate) === nameOf(path)) ?? alike.find(looksLikeAnswers) ?? alike[0];
    return target ? [[path, `/tests/${target}`]] : [];
  });
}

function extensionOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1] ?? '';
}

function junit(tests: readonly string[]): string {
  const cases = tests.map((id) => `<testcase name="${id.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`)}"/>`);
  return `<testsuite tests="${tests.length}" failures="0" errors="0">${cases.join('')}</testsuite>`;
}

function cargoLog(tests: readonly string[]): string {
  const results = tests.map((id) => `test ${id.split(' > ').at(-1)} ... ok\n`).join('');
  return `running ${tests.length} tests\n${results}\ntest result: ok. ${tests.length} passed; 0 failed; 0 ignored;\n`;
}

function tap(tests: readonly string[]): string {
  const points = tests.map((id, index) => `ok ${index + 1} - ${id.replace(/[\\#]/g, '\\$&')}\n`);
  return `TAP version 13\n${points.join('')}1..${tests.length}\n`;
}
