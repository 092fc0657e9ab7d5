import { expect, test } from 'vitest';
import { withoutTrailers } from '../../../core/from-commit/commit-message.ts';

test.each([
  ['Fix it\n\nWhy.\n\nSigned-off-by: A <a@example.com>\nChange-Id: I12\nRelease-Note: none\n', 'Fix it\n\nWhy.'],
  ['Fix it\r\n\r\nWhy.\r\n\r\nCo-authored-by: A <a@example.com>\r\n', 'Fix it\n\nWhy.'],
  ['Fix it\n\nFixes #12, #13\nRefs: https://example.com/1\n(cherry picked from commit abc123)', 'Fix it'],
  ['Fix it\n\n* one\n\nSigned-off-by: A\n\n* two\n\n---------\n\nCo-authored-by: B', 'Fix it\n\n* one\n\n* two'],
  ['', ''],
])('drops the trailers of %j', (message, expected) => {
  expect(withoutTrailers(message)).toBe(expected);
});

test.each([
  'Set-Cookie: keep commas',
  'Fix the sum\n\nExpected: 3\nActual: 2',
  'Fix headers\n\nContent-Type: text/plain is sent twice.\n\nIt should be sent once.',
  'Fix it\n\nFixes the crash that #12 reports.\n\nBREAKING-CHANGE: it now throws',
])('keeps all of %j', (message) => {
  expect(withoutTrailers(message)).toBe(message);
});
