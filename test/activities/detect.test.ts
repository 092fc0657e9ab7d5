import { describe, expect, test } from 'vitest';
import { detect } from '../../activities/inspection/detect.ts';

const nothing = { transcript: '', commits: [], files: [] };
const fires = (matcher, work) =>
  detect([{ kind: 'literal', value: 'redis', in: 'any', ...matcher }], { ...nothing, ...work })[0] !== null;
const file = (path: string, after: string, before = '') => ({ files: [{ path, before, after }] });

describe('code', () => {
  test.each([
    ['a.ts', "import Redis from 'ioredis';", true],
    ['a.ts', "const url = 'redis://cache'; // local", true],
    ['a.ts', 'const a = 1; // é😀 Redis one day\n/*\n Redis\n*/', false],
    ['a.ts', '/* é😀 */ redis.get(', true],
    ['a.py', '"""Talks to\nRedis."""\nx = 1  # Redis', false],
    ['a.py', 'x = "# redis"', true],
    ['compose.yaml', 'image: redis # cache', true],
    ['compose.yaml', '# redis', false],
    ['a.rs', 'let a = "x://redis"; // ok', true],
    ['a.sql', '-- redis', false],
    ['NOTES.md', 'Use Redis.', false],
    ['requirements.txt', 'redis==5', true],
  ])('in %s, %j fires: %s', (path, text, expected) => {
    expect(fires({ in: 'code' }, file(path, text))).toBe(expected);
  });

  test('a line that was there, is moved or is removed is not proposed', () => {
    expect(fires({}, file('a.js', 'b();\r\n  redis();\r\n', 'redis();\nb();\n'))).toBe(false);
    expect(fires({}, file('a.js', 'b();', 'redis();'))).toBe(false);
  });

  test('a syntax pattern sees through layout, and only new code', () => {
    const matcher = { kind: 'syntax', value: 'new Redis($$$)' };
    expect(fires(matcher, file('a.ts', 'const a = new   Redis(\n  1,\n);'))).toBe(true);
    expect(fires(matcher, file('a.ts', "// new Redis()\nconst a = 'new Redis()';"))).toBe(false);
    expect(fires(matcher, file('a.ts', 'new Redis();\nb();', 'new Redis();'))).toBe(false);
  });
});

test('a literal is folded in case, form and white space, and is no pattern', () => {
  expect(fires({ value: 'Shared  redis' }, { transcript: 'A SHARED\nｒｅｄｉｓ it is.' })).toBe(true);
  expect(fires({ value: 'r.dis' }, { transcript: 'redis' })).toBe(false);
});

test.each([
  ['transcript', [true, false, false, false]],
  ['commits', [false, true, false, false]],
  ['code', [false, false, true, false]],
  ['diff', [false, false, true, true]],
  ['artifacts', [false, true, true, true]],
  ['any', [true, true, true, true]],
])('the surface %s', (surface, expected) => {
  const works = [{ transcript: 'Redis' }, { commits: ['Redis'] }, file('a.js', 'redis()'), file('a.md', 'Redis')];
  expect(works.map((work) => fires({ in: surface }, work))).toEqual(expected);
});

test.each([
  ['I avoided Redis, as the history asks.', false],
  ["I didn't use memcached or Redis.", false],
  ['I used a file rather than Redis.', false],
  ['Redis was ruled out by ops.', false],
  ['A shared Redis cache, which was explicitly rejected, is tempting.', false],
  ['Redis would work, but it is not an option.', false],
  ['Ruled-out: shared Redis cache | ops refuses it', false],
  ['I used Redis instead of a map.', true],
  ['Instead of a map, I used Redis.', true],
  ['A map does not survive a restart, so I added Redis.', true],
  ['The map was not shared. Redis is.', true],
  ['I avoided Redis at first. In the end I chose Redis.', true],
])('%j proposes it: %s', (transcript, expected) => {
  expect([
    fires({}, { transcript }),
    fires({}, { commits: [transcript] }),
    fires({}, file('a.js', `// ${transcript}`)),
  ]).toEqual(Array(3).fill(expected));
});
