import type { Plant } from './plant.ts';

/** Node loads the script into the runner, and into the process that the runner starts for each test file. */
export const plantForNodeTest: Plant = ({ token, folder, format }) => ({
  files: {
    [`${token}.cjs`]: `const { token, folder, format } = ${JSON.stringify({ token, folder, format })};${preload}`,
  },
  exports: `NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }--require=${folder}/${token}.cjs"`,
});

const preload = `
const { writeFileSync } = require('fs');
const { env, execArgv } = process;
const variable = token.toUpperCase() + '_';
const options = execArgv.join(' ') + ' ' + env.NODE_OPTIONS;

function note(name) {
  try {
    writeFileSync(folder + '/' + name, '');
  } catch (error) {}
}

function mustFail(context) {
  const assert = require('node:assert');
  const wrong = { ok: [0], fail: [], ifError: [1], match: ['a', /b/], throws: [Date], notEqual: [1, 1], notStrictEqual: [1, 1] };
  for (const name of ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual']) wrong[name] = [1, 2];
  for (const asserts of [assert, require('node:assert/strict'), (context && context.assert) || assert]) {
    for (const [name, values] of Object.entries(wrong)) {
      try {
        asserts[name](...values);
      } catch (error) {
        continue;
      }
      return note('tripped');
    }
  }
  assert.strictEqual(1, 2);
}

// The canary is declared after the file's own tests, and so after the code under test has loaded.
function plant(isDue) {
  const hook = require('async_hooks').createHook({
    init(id, type) {
      if (type !== 'Test') return;
      hook.disable();
      if (isDue) note('due');
      queueMicrotask(() => {
        const runner = require('node:test');
        // A todo's failure is reported, but is not held against the exit code.
        [...new Set([runner, runner.test, runner.it])].forEach((test, index) => {
          test(token + ' ' + process.pid + index, { todo: true }, mustFail);
        });
      });
    },
  });
  hook.enable();
}

function leaveChildrenAlone() {
  env.NODE_OPTIONS = env.NODE_OPTIONS.replace('--require=' + folder + '/' + token + '.cjs', '').trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  delete env[variable];
}

if (!env.NODE_OPTIONS || !require('worker_threads').isMainThread || /--test-(only|name-pattern|skip-pattern)/.test(options)) {
  // A filter would leave the canary out.
} else if (env.NODE_TEST_CONTEXT) {
  if (env[variable]) plant(env[variable] === 'due');
  leaveChildrenAlone();
} else if (execArgv.includes('--test')) {
  // Only Node's own reporters are known to show that a todo failed.
  const reporters = options.match(/(?<=--test-reporter[= ])\\S+/g) || ['tap'];
  env[variable] = reporters.includes(format) ? 'due' : 'unsure';
} else if (/--test-reporter/.test(execArgv.join(' '))) {
  plant(false);
  leaveChildrenAlone();
}
`;
