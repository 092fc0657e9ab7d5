import { beforeAll, expect, test } from 'vitest';
import { bash, finish } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';

const service = serviceForFile();

/** Ten tests, of which the first passes at the start. Each passes if a file of its number is in a/ or b/. */
const run = `for n in $(seq 10); do if [ $n = 1 ] || ls [ab]/$n >/dev/null 2>&1; then echo "ok $n - t$n"; else echo "not ok $n - t$n"; fi; done > /logs/verifier/r.tap
  echo 1..10 >> /logs/verifier/r.tap; ! grep -q "not ok" /logs/verifier/r.tap`;
const tasks: string[] = [];
beforeAll(async () => {
  const checks = [{ id: 'oracle', kind: 'tests', run, report: '/logs/verifier/r.tap' }];
  for (let count = 0; count < 3; count += 1) tasks.push(await service.task({ checks }));
});

async function passing(tests: number, folder: string) {
  const command = `mkdir ${folder}; for n in $(seq ${tests}); do echo x > ${folder}/$n; done; seq 99 > Cargo.lock`;
  return { model: (await service.model(() => ({ calls: [...bash(command).calls, ...finish().calls] }))).name };
}

async function parity(teacher, student, study = {}, more = {}) {
  const spec = { name: 'parity', tasks, arms: { teacher, student }, study: { kind: 'parity', ...study }, ...more };
  const folder = service.folder('files', { 'parity.json': JSON.stringify(spec) });
  const { code, stdout, stderr } = await service.cli(['experiment', `${folder}/parity.json`, '--json']);
  return { code, stderr, report: stdout && JSON.parse(stdout) };
}

test('identical arms pass the gate', async () => {
  const arm = await passing(10, 'a');
  const { code, report } = await parity(arm, arm);

  expect([code, report.gate.passed]).toEqual([0, true]);
  expect(report.study).toMatchObject({ agreement: 1, partialAgreement: 1, filesJaccard: 1, approachMatchRate: 1 });
  expect(report.study.tasks[0]).toMatchObject({
    startTestRate: 0.1,
    linesEditedRatio: 1,
    student: { linesEdited: 10 },
  });
  expect((await service.cli(['report', report.id])).stdout).toMatch(/^Partial agreement +1\.000$/m);
});

test('opposite outcomes on disjoint files fail it', async () => {
  const { code, report } = await parity(await passing(10, 'a'), await passing(1, 'b'));

  expect([code, report.gate.passed]).toEqual([1, false]);
  expect(report.study).toMatchObject({
    ...{ teacherPassRate: 1, studentPassRate: 0, agreement: 0, partialAgreement: 0.1, filesJaccard: 0 },
    progress: { teacher: 1, student: 0, gap: -1 },
  });
  expect(report.study.tasks[0].student.failure).toBe('failing_tests');
});

test.each([
  [{}, 0],
  [{ partialAgreement: 0.3001 }, 1],
  [{ filesJaccard: 0.3001 }, 1],
])('with both figures at 0.3 and the thresholds %j, it exits with %i', async (thresholds, exitCode) => {
  const { code, report } = await parity(await passing(10, 'a'), await passing(3, 'a'), { thresholds });
  expect([code, report.study.partialAgreement, report.study.filesJaccard]).toEqual([exitCode, 0.3, 0.3]);
});

test('too few tasks fail it, and an empty corpus or a third arm is refused', async () => {
  const arm = await passing(10, 'a');
  const few = await parity(arm, arm, {}, { tasks: tasks.slice(0, 2) });
  expect([few.code, few.report.gate.reason]).toEqual([1, expect.stringContaining('needs 3 tasks')]);
  expect(await parity(arm, arm, {}, { tasks: ['corpus/*'] })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('matches no task'),
  });
  expect(await parity(arm, arm, {}, { arms: { a: arm, b: arm, c: arm } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('two arms'),
  });
});
