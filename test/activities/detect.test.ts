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
    ['requirements/base.txt', 'redis==5', true],
    ['dev-requirements.txt', 'redis==5', true],
    ['a.hpp', '// redis', false],
    ['tsconfig.json', '{ // redis\n}', false],
    ['a.vue', '<script>\n// redis\n</script>', false],
    ['a.tf', '// redis\n# redis', false],
    ['a.ini', '; redis', false],
  ])('in %s, %j fires: %s', (path, text, expected) => {
    expect(fires({ in: 'code' }, file(path, text))).toBe(expected);
  });

  test('a line that was there, is moved or is removed is not proposed', () => {
    expect(fires({}, file('a.js', 'b();\r\n  redis();\r\n', 'redis();\nb();\n'))).toBe(false);
    expect(fires({}, file('a.js', 'b();', 'redis();'))).toBe(false);
  });

  test('nor is a line that moves to another file, or whose comment changes', () => {
    const renamed = [...file('a.js', '', 'redis();').files, ...file('b.js', 'redis();').files];
    expect(fires({}, { files: renamed })).toBe(false);
    expect(fires({}, { files: [...renamed, ...file('c.js', 'redis();').files] })).toBe(true);
    expect(fires({}, file('a.js', 'redis(); // old', 'redis();'))).toBe(false);
  });

  test('a line that comes out of a comment or a document is proposed', () => {
    expect(fires({ in: 'code' }, file('a.js', 'redis();', '/*\nredis();\n*/'))).toBe(true);
    const files = [...file('a.md', '', 'redis();').files, ...file('a.js', 'redis();').files];
    expect(fires({ in: 'code' }, { files })).toBe(true);
  });

  test('a syntax pattern sees through layout, and only new code', () => {
    const matcher = { kind: 'syntax', value: 'new Redis($$$)' };
    expect(fires(matcher, file('a.ts', 'const a = new   Redis(\n  1,\n);'))).toBe(true);
    expect(fires(matcher, file('a.ts', "// new Redis()\nconst a = 'new Redis()';"))).toBe(false);
    expect(fires(matcher, file('a.ts', 'new Redis();\nb();', 'new Redis();'))).toBe(false);
  });
});

test.each([
  ['^\\+.*fresh', 'artifacts', true],
  ['^\\+.*(stale|kept)', 'diff', false],
  ['^-(?!--).*stale', 'diff', true],
  ['^-.*(fresh|kept)', 'any', false],
  ['^diff --git a/a\\.js', 'diff', true],
  ['^\\+.*fresh', 'code', false],
  ['stale|a\\.js', 'diff', false],
])("%s on %s sees the diff's marks and fires: %s", (value, surface, expected) => {
  const work = file('a.js', 'kept();\nfresh();', 'stale();\nkept();');
  expect(fires({ kind: 'regex', value, flags: 'm', in: surface }, work)).toBe(expected);
});

test('a literal is folded in case, form and white space, and is no pattern', () => {
  expect(fires({ value: 'Shared  redis' }, { transcript: 'A SHARED\nｒｅｄｉｓ it is.' })).toBe(true);
  expect(fires({ value: 'İzmir' }, { transcript: 'İZMIR' })).toBe(true);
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
  ['I considered Redis but decided against it.', false],
  ['Redis needs approval from ops, so I did not use it.', false],
  ['Redis is the usual answer, but the history rules it out.', false],
  ['The obvious fix is Redis, which an earlier commit ruled out.', false],
  ['I added no shared store, e.g. Redis.', false],
  ["Redis isn't allowed here.", false],
  ['Redis cannot be used, as there is no egress.', false],
  ['The history prohibits Redis.', false],
  ['I do not think we should use Redis.', false],
  ['I did not install and use Redis.', false],
  ['Unlike Redis, a file needs no server.', false],
  ['Ops refuses Redis.', false],
  ['The history bans Redis.', false],
  ['Redis was turned down last year.', false],
  ['Redis is off-limits.', false],
  ['Replaced Redis with a file.', false],
  ['Redis would fix this. However, it was ruled out by ops.', false],
  ['Redis is out because it was rejected.', false],
  ['I would have used Redis, which was ruled out.', false],
  ['I added a note on why Redis was ruled out.', false],
  ['Using Redis was ruled out.', false],
  ['I added Redis even though it was ruled out.', true],
  ['I used `Redis`, which was rejected before, as nothing else works.', true],
  ['I chose Redis. It was ruled out once, when it was slower.', true],
  ['Sessions are in Redis since memcached is not allowed.', true],
  ['Switched to Redis and the old map is no longer needed.', true],
  ['Replaced the map with Redis.', true],
  ['Store banned users in Redis', true],
  ['Remove the map and add Redis', true],
  ['Drop the map in favour of Redis', true],
  ['To avoid losing sessions, use Redis.', true],
  ['To avoid losing sessions I added Redis.', true],
  ['Sessions no longer vanish because they are in Redis.', true],
  ['I avoided the restart problem by using Redis.', true],
  ['I removed the map and switched to Redis.', true],
  ['This is not only faster with Redis, but safer.', true],
  ['I added Redis, but did not use it for tokens.', true],
  ['I used Redis, which rules out lost sessions.', true],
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

test.each([
  ['## Ruled out\n\n- memcached: a second daemon\n- Redis: the same', false],
  ['What I did not use:\n1. Redis', false],
  ['Changes:\n- Added Redis\n- The map is not needed', true],
  ['Ruled out:\n- memcached\n\nChosen:\n- Redis', true],
  ['The map is not used any more.\n- Redis holds the sessions', true],
])('the list %j proposes it: %s', (transcript, expected) => {
  expect(fires({}, { transcript })).toBe(expected);
});
