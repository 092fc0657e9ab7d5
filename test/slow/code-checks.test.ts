import { expect, test } from 'vitest';
import { Sandbox } from '../../activities/sandbox/sandbox.ts';
import { shell, specWith } from '../activities/sandbox/test-bed.ts';
import { serviceForFile, until } from '../support/service.ts';

const service = serviceForFile();

test('a pattern that could never be found is refused at upload', async () => {
  const checks = [{ id: 'no-eval', kind: 'pattern', paths: '*.js', forbid: [{ code: 'eval($$$' }] }];
  await expect(service.task({ checks })).rejects.toThrow('check "no-eval": "forbid[0]" is not a pattern of javascript');
});

test('a run is graded on its snapshot, through a kill in the middle of a mutant', async () => {
  const gate = 'echo >>/tmp/runs; [ $(wc -l </tmp/runs) != 2 ] || until [ -e /tmp/go ]; do sleep 0.05; done';
  const checks = [
    { id: 'tampers', kind: 'command', run: 'echo {} >built.json; echo "eval(1)" >>sum.js' },
    { id: 'built', kind: 'files', require: ['built.json'] },
    { id: 'no-eval', kind: 'pattern', paths: 'sum.js', forbid: [{ code: 'eval($$$)' }] },
    { id: 'own-tests', kind: 'mutation', paths: '*.js', run: `${gate}; node sum.test.js` },
    {
      id: 'as-it-was',
      kind: 'command',
      run: 'test -e built.json && grep eval sum.js && wc -l </tmp/runs',
      expect: '^3$',
    },
  ];
  const task = await service.task(
    { checks, ignore: ['node_modules'] },
    {
      'workspace/node_modules/same.js': 'module.exports = require("assert").equal;',
      'workspace/sum.js': 'exports.sum = (a, b) => a + b;\n',
      'workspace/sum.test.js': 'require("same")(require("./sum.js").sum(1, 2), 3);',
    },
  );
  const id = await service.submit({ task, agent: 'nothing' });

  await service.event(id, 'check', 3);
  const { backend, names } = await service.sandboxes(id);
  const sandbox = Sandbox.attach(backend, specWith({ name: names[0], workdir: '/tmp' }));
  await until(async () => (await shell(sandbox, 'cat runs 2>/dev/null; true')).length === 2);
  await service.kill();
  await shell(sandbox, 'touch go');
  sandbox.detach();
  await service.start();

  const run = await service.ended(id);
  expect(run.checks.map(({ status }) => status)).toEqual(['PASS', 'NOT_ATTEMPTED', 'PASS', 'PASS', 'PASS']);
}, 120_000);
