import { expect, test } from 'vitest';
import { peekingLinks } from '../../../activities/snapshots/peeking-links.ts';

const peeking = (links: Record<string, string>, workdir = '/app') =>
  peekingLinks(new Map(Object.entries(links)), workdir);

test.each([
  '/tests/expected.txt',
  '../tests/expected.txt',
  './/sub/../../tests',
  '/../logs/verifier/report.xml',
  '/proc/self/root/tests/expected.txt',
  '/dev/fd/3',
  '/.proctor',
  '/',
  '..',
  '/var/run/../tests/expected.txt',
])('a link to %s could hand a check its answers', (target) => {
  expect(peeking({ out: target })).toEqual(['out']);
});

test.each(['tests/own.txt', '/app/tests/own.txt', '../app/x', '/usr/bin/python3', '/dev/null', '/testsuite', 'out'])(
  'a link to %s stays',
  (target) => expect(peeking({ out: target })).toEqual([]),
);

test('links are followed through each other, from wherever the working directory is', () => {
  expect(peeking({ 'a/b/top': '../..', out: 'a/b/top/../tests/x', fine: 'a/b/top/x' })).toEqual(['out']);
  expect(peeking({ out: '../../tests/x', fine: '../tests/x' }, '/home/work')).toEqual(['out']);
});
