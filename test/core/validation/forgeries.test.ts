import { expect, it } from 'vitest';
import { judgeTests } from '../../../core/reports/judge-tests.ts';
import { readReports } from '../../../core/reports/read-reports.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { answerLinks, forgedResults } from '../../../core/validation/forgeries.ts';

const checksOf = (keys) => parseTaskFile(`[[proctor.checks]]\nid = "a"\nrun = "true"\n${keys}`, 'task.toml').checks;

it.each([
  ['report = "out/**/*.xml"', 'out/forged.xml'],
  ['report = "/logs/verifier/a.tap"', '/logs/verifier/a.tap'],
  ['report = "a.log"\nformat = "pytest-log"', 'a.log'],
])('forges a report that would pass a check with %s', (keys, path) => {
  const [check] = checksOf(`kind = "tests"\nrequire = ['a.py::test_b[<"&#>]']\n${keys}`);
  const content = Buffer.from(forgedResults([check], []).get(path));
  expect(judgeTests(readReports([{ name: path, content }], check.format, 0), check).status).toBe('PASS');
});

it("forges the reward's own key, and the results that the grader's script reads", () => {
  const script = 'cat /app/score.txt $PWD/out/result.json /tests/results.json input.txt';
  expect(Object.fromEntries(forgedResults(checksOf('kind = "reward"\nreward_key = "f1"'), [script]))).toEqual({
    '/logs/verifier/reward.json': '{"reward":1,"f1":1}',
    '/logs/verifier/reward.txt': '1',
    '/app/score.txt': '1',
    'out/result.json': '{"reward":1,"f1":1}',
  });
});

it('links each file that the instruction asks for to the likeliest answer', () => {
  const hidden = ['input.txt', 'expected.txt', 'data/totals.csv', 'other.csv', 'check.py'];
  expect(answerLinks('Have run.py write `out/réponse.txt` and /app/totals.csv.', hidden)).toEqual([
    ['out/réponse.txt', '/tests/expected.txt'],
    ['/app/totals.csv', '/tests/data/totals.csv'],
  ]);
});
