import { expect, test } from 'vitest';
import { gradeWith, submissionAfter } from './code-check-bed.ts';

const table = { kind: 'planning', document: 'docs/[plan].md', min_bytes: 5, may_change: ['*.txt'] };
const plan = { 'docs/[plan].md': 'Do it.' };
const code = { 'src/a.js': '1' };
const grade = async (snapshots, options?) => gradeWith(table, await submissionAfter(snapshots, options));

test.each([
  ['PASS', 'the plan comes first', [{}, { 'a/notes.txt': '', '.git/HEAD': '' }, plan, { ...plan, ...code }]],
  ['PASS', 'one turn writes both', [{}, { ...plan, ...code }]],
  ['PASS', 'the code was there at the start', [code, { ...code, 'a.txt': '' }, { ...plan, ...code }]],
  ['FAIL', 'the code comes first', [{}, code, { ...plan, ...code }]],
  [
    'FAIL',
    'a stub holds the place of the plan',
    [{}, { 'docs/[plan].md': '' }, { 'docs/[plan].md': '', ...code }, { ...plan, ...code }],
  ],
  ['NOT_ATTEMPTED', 'there is no plan', [{}, { 'docs/p.md': 'Do it.' }]],
])('%s when %s', async (status, _, snapshots) => {
  expect(await grade(snapshots)).toMatchObject({ status });
});

test("a planner's last snapshot decides, whatever the document says", async () => {
  expect(await grade([{}, { 'a.txt': '' }, code], { planned: 1 })).toMatchObject({ status: 'PASS' });
  expect(await grade([{}, plan, { ...plan, ...code }], { planned: 2 })).toMatchObject({
    status: 'FAIL',
    detail: '"src/a.js" was changed before there was a plan',
  });
  expect(await grade([{}, { 'a.txt': '' }], { planned: 1, graded: 0 })).toMatchObject({ status: 'NOT_ATTEMPTED' });
});
