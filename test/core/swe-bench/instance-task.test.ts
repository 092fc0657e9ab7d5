import fc from 'fast-check';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { globMatcher } from '../../../core/globs.ts';
import { parseInstance } from '../../../core/swe-bench/instance.ts';
import { taskOf } from '../../../core/swe-bench/instance-task.ts';
import { checkPlaceholders } from '../../../core/swe-bench/placeholders.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { evalScriptOf, instanceRow } from '../../support/swe-bench.ts';

const classic = { image: 'python', test: 'pytest {test_files}' };
const v5 = {
  image: 'swebench/calc',
  eval_script: evalScriptOf('conda activate testbed', 'pytest -rA tests'),
  log_parser: 'parse_log_astropy',
  eval_type: 'pass_and_fail',
};

function imported(fields = {}, options = {}) {
  const instance = parseInstance({ source: 'row', value: instanceRow(fields) });
  const { settings, files } = taskOf(instance, { timeout: 60, ...options }, 'row');
  const texts = Object.fromEntries(files.map(({ path, content }) => [path, Buffer.from(content).toString()]));
  return { settings, texts, task: parseTaskFile(stringify(settings), 'task.toml') };
}

describe('a classic row', () => {
  test('starts from its commit, is judged by its lists, and shows only its problem', () => {
    const { settings, task, texts } = imported({ PASS_TO_PASS: ['t.py::test_old', '[100%]'] }, classic);

    expect(task).toMatchObject({
      name: 'acme__calc-1',
      repo: { url: 'https://github.com/acme/calc.git', commit: 'abcdef1' },
      checks: [{ format: 'pytest-log', failToPass: ['tests/test_calc.py::test_add'], passToPass: ['t.py::test_old'] }],
    });
    expect(settings.environment).toEqual({ docker_image: 'python', network_mode: 'no-network' });
    expect(texts['instruction.md']).toBe('add() subtracts.\n');
    expect(texts['solution/patch.diff']).toBe(instanceRow().patch);
    expect(texts['tests/eval.sh']).toContain('\npytest tests/test_calc.py t.py\n');
    expect(JSON.stringify([settings, texts])).not.toContain('minus');
  });

  test('has its placeholders filled, as words of the shell in a command', () => {
    const options = { image: 'sweb.{image_id}', repo: '/git/{repo_name}', test: 'x {test_files} {a,b} $' + '{y}' };
    const { settings, texts } = imported({ instance_id: 'A__b-1', FAIL_TO_PASS: ["it's $(x).py::t"] }, options);

    expect(settings.environment.docker_image).toBe('sweb.a_1776_b-1');
    expect(settings.proctor.repo.url).toBe('/git/calc');
    expect(texts['tests/eval.sh']).toContain(`x 'it'\\''s $(x).py' {a,b} \${y}`);
    expect(() => checkPlaceholders('--test', 'x {test_file}')).toThrow(/--test.*did you mean "test_files"/);
  });

  test('may be in its image, and may have no gold patch', () => {
    const { settings, task, texts } = imported({ patch: null }, { ...classic, inImage: true });

    expect([task.repo.url, settings.environment.workdir]).toEqual([null, '/testbed']);
    expect(Object.keys(texts)).not.toContain('solution/solve.sh');
  });
});

test('a v5 row brings its image, which holds the repository, and its script', () => {
  const { settings, task, texts } = imported(v5);

  expect(settings.environment).toMatchObject({ docker_image: 'swebench/calc', workdir: '/testbed' });
  expect(task.repo.url).toBeNull();
  expect(texts['tests/eval.sh']).toMatch(/conda activate testbed\n.*\{\npytest -rA tests\n\} 2>&1 \| tee \S+\n$/s);
});

test("the test patch's paths are protected and their neighbours are not, whatever is in their names", () => {
  const name = fc
    .string({ unit: fc.constantFrom(...'ab é.*?[]{}(),|!+@$^#-'), minLength: 1 })
    .map((text) => `${text}t`);
  const property = fc.property(fc.array(name, { minLength: 1, maxLength: 2 }), (names) => {
    const path = names.join('/');
    const test_patch = `--- /dev/null\n+++ b/${path}\t\n@@ -0,0 +1 @@\n+x\n`;
    const isProtected = globMatcher(imported({ test_patch }, classic).task.protected);

    expect([path, `${path}/inside`].map(isProtected)).toEqual([true, true]);
    expect([`x/${path}`, `x${path}`, path.replace(/t$/, 'x')].map(isProtected)).toEqual([false, false, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  [{}, {}, /classic row.*give --image and --test$/],
  [{}, { image: 'python' }, /give --test$/],
  [{ ...v5, log_parser: 'parse_log_jest' }, classic, /"parse_log_jest", is not supported/],
  [{ repo: 'django/django' }, classic, /"parse_log_django", is not supported/],
  [{ ...v5, eval_type: 'fail_only' }, {}, /"fail_only", is not supported/],
  [{ ...v5, eval_script: 'pytest' }, {}, /no tests between/],
  [{ instance_id: '../up' }, classic, /"instance_id" is to name a folder/],
  [{ instance_id: 'a/b' }, classic, /"instance_id" is to name a folder/],
  [{ repo: '../..' }, { ...classic, repo: '/git/{repo}' }, /OWNER\/NAME/],
  [{ base_commit: '--help' }, classic, /"base_commit" must be/],
  [{ FAIL_TO_PASS: '[]' }, classic, /doing nothing would resolve/],
  [{ PASS_TO_PASS: "['a']" }, classic, /"PASS_TO_PASS" must be a list/],
  [{ test_patch: 'words' }, classic, /not a diff/],
  [{ test_patch: '--- a/../x\n+++ b/../x\n' }, classic, /outside the repository/],
])('refuses %j', (fields, options, message) => expect(() => imported(fields, options)).toThrow(message));
