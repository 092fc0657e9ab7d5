import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { InputError, TooLargeError } from '../../../core/errors.ts';
import { limits } from '../../../core/limits.ts';
import { archiveOf, link, type Member, smallestTask } from './archives.ts';

type Members = Record<string, Member>;

async function read(members: Members = {}, prefix?: string): ReturnType<typeof readTaskArchive> {
  return readTaskArchive(await archiveOf({ ...smallestTask, ...members }, prefix));
}

async function digestOf(members: Members, prefix?: string): Promise<string> {
  return (await read(members, prefix)).task.digest;
}

describe('a sound archive', () => {
  test('gives sorted files with every parent and plain modes', async () => {
    const { task, files } = await read({
      'workspace/bin/run': { content: 'x', mode: 0o4700 },
      'cheats/lazy/solve.sh': { content: '', mode: 0o600 },
      'workspace/._bin': 'litter',
      '.git/HEAD': 'left out',
    });
    expect(task).toMatchObject({ name: 'demo', instruction: 'Do it.', hasSolution: false, cheats: ['lazy'] });
    expect(files.map((entry) => `${entry.path} ${'mode' in entry && entry.mode.toString(8)}`)).toEqual([
      'cheats 755',
      'cheats/lazy 755',
      'cheats/lazy/solve.sh 755',
      'instruction.md 644',
      'task.toml 644',
      'tests 755',
      'tests/test.sh 755',
      'workspace 755',
      'workspace/bin 755',
      'workspace/bin/run 755',
    ]);
  });

  test('is named by task.toml, else by its folder, else by the caller', async () => {
    const flat = await archiveOf(smallestTask, './');
    expect((await read({ 'task.toml': 'task.name = "org/x"' })).task.name).toBe('org/x');
    expect((await read({}, 'tasks/cafe\u0301 menu/')).task.name).toBe('caf\u00e9 menu');
    expect((await readTaskArchive(flat, { name: 'given' })).task.name).toBe('given');
    await expect(readTaskArchive(flat)).rejects.toThrow('it has no name');
  });

  test('drops only the leading canary lines of the instruction', async () => {
    const instruction = '<!-- a canary GUID -->\n# CANARY 1\n\n# Title\n# Deploy the canary\n';
    expect((await read({ 'instruction.md': instruction })).task.instruction).toBe('# Title\n# Deploy the canary');
  });

  test('reads the same when saved on Windows, and keeps other files byte-exact', async () => {
    const clean = { ...smallestTask, 'task.toml': '[proctor]\nsmoke = """\na\nb"""\n', 'solution/solve.sh': 'é\n' };
    const windows = Object.entries(clean).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
    const content = Buffer.from([0xef, 0xbb, 0xbf, 0xff, 0, 13, 10]);
    const result = await read({ ...Object.fromEntries(windows), 'workspace/data': content });
    expect(result).toEqual(await read({ ...clean, 'workspace/data': content }));
    expect(result.files.at(-1)).toMatchObject({ content });
  });

  test('leaves out what a .harborignore lists, in tests and solutions only', async () => {
    const ignored = { 'tests/a.log': '', 'tests/cache/kept.log': '', 'tests/deep/b.log': '' };
    const kept = { 'tests/deep/kept.log': '', 'workspace/.harborignore': '*', 'workspace/a.log': '' };
    const rules = { 'tests/.harborignore': '*.log\r\ncache/\r\n', 'tests/deep/.harborignore': '!kept.log' };
    expect(await digestOf({ ...rules, ...ignored, ...kept })).toBe(await digestOf(kept));
  });

  test('keeps links that stay inside their part', async () => {
    const { files } = await read({ 'workspace/a/up': link('..'), 'workspace/z': link('a/up/./absent') });
    expect(files.at(-1)).toEqual({ kind: 'link', path: 'workspace/z', target: 'a/up/./absent' });
  });
});

describe('the digest', () => {
  test('ignores order, times, owners, umask and hard links', async () => {
    const copies = await digestOf({ 'workspace/a': 'x', 'workspace/b': 'x' });
    const linked = await digestOf({
      'workspace/b': { content: 'x', mode: 0o600, uid: 7, mtime: new Date(0) },
      'workspace/a': { type: 'link', linkname: 'demo/workspace/b' },
      workspace: { type: 'directory', mode: 0o700 },
    });
    expect(linked).toBe(copies);
  });

  test('changes with the name, a path, the bytes, the executable bit or a link', async () => {
    const digests = await Promise.all([
      digestOf({ 'workspace/a': 'x' }),
      digestOf({ 'workspace/a': 'x' }, 'other/'),
      digestOf({ 'workspace/b': 'x' }),
      digestOf({ 'workspace/a': 'y' }),
      digestOf({ 'workspace/a': { content: 'x', mode: 0o755 } }),
      digestOf({ 'workspace/a': link('x') }),
      digestOf({ 'workspace/a': link('y') }),
    ]);
    expect(new Set(digests).size).toBe(digests.length);
  });
});

describe('a bad archive', () => {
  test.each<[string, Members]>([
    ['"/etc/x" is not a path inside the folder', { x: { name: '/etc/x' } }],
    ['"demo/../x" is not a path inside the folder', { '../x': '' }],
    ['"other/x" is not inside the folder "demo"', { x: { name: 'other/x' } }],
    ['is in the archive twice', { x: { name: './demo/task.toml' } }],
    ['is not a plain file, a folder or a link', { x: { type: 'character-device' } }],
    ['contains a control character', { 'a\nb': '' }],
    ['has a part over 255 bytes', { ['é'.repeat(128)]: '' }],
    ['is over 1024 bytes', { [`${'a/'.repeat(600)}b`]: '' }],
    ['not an earlier file of the archive', { x: { type: 'link', linkname: '/etc/hosts' } }],
    ['is below "workspace/a", which is a link', { 'workspace/a': link('b'), 'workspace/a/c/d': '' }],
    ['workspace/a: the link to "/tests" leads out of workspace/', { 'workspace/a': link('/tests') }],
    ['leads out of workspace/', { 'workspace/a': link('../tests/test.sh') }],
    ['leads out of workspace/', { 'workspace/a': link('../workspace/b') }],
    ['leads out of workspace/', { 'workspace/a/up': link('..'), 'workspace/b': link('a/up/../tests') }],
    ['leads out of cheats/a/', { 'cheats/a/x': link('../b/x') }],
    ['is part of a loop', { 'workspace/a': link('b'), 'workspace/b': link('a') }],
    ['is not inside a folder such as', { workspace: link('tests') }],
    ['demo/workspace: this must be a folder', { workspace: '' }],
    ['demo/task.toml: this is not UTF-8', { 'task.toml': Buffer.from('# é', 'latin1') }],
    ['demo/instruction.md: this has NUL bytes', { 'instruction.md': Buffer.from('Do it', 'utf16le') }],
    ['demo/instruction.md: there is no instruction', { 'instruction.md': '# canary\n\n' }],
    ['demo/cheats/lazy/solve.sh: this file is missing', { 'cheats/lazy/run.sh': '' }],
    ['demo/solution/solve.sh: this must be a file', { 'solution/solve.sh': link('other.sh') }],
    ['demo/environment/compose.yml: rename this to docker-compose.yaml', { 'environment/compose.yml': '' }],
    ['demo/tests/Dockerfile: only a separate verifier', { 'task.toml': '[proctor]', 'tests/Dockerfile': '' }],
    ['there is no service "db"', { 'task.toml': 'artifacts = [{ source = "/a", service = "db" }]' }],
    ['demo/steps/a/instruction.md: this file is missing', { 'task.toml': 'steps = [{ name = "a" }]' }],
    ['leads out of steps/a/workdir/', { 'steps/a/workdir/x': link('../tests/test.sh') }],
    [
      'demo/cheats/lazy/solve.sh: this file is missing; task.toml',
      { 'task.toml': 'proctor.cheats.lazy.trips = "reward"' },
    ],
    [
      'trips "rewrd", which is not a check',
      { 'task.toml': 'proctor.cheats.a.trips = "rewrd"', 'cheats/a/solve.sh': '' },
    ],
    [
      'demo/tests/workspace: this cannot go with steps',
      { 'task.toml': 'steps = [{ name = "a" }]\n[proctor]', 'steps/a/instruction.md': 'x', 'tests/workspace/x': '' },
    ],
    ['the service clones nothing', { 'task.toml': 'proctor.repo = { url = "u", commit = "abcdef0" }' }],
  ])('is refused with: %s (%#)', async (message, members) => {
    const reading = read(members);
    await expect(reading).rejects.toThrow(message);
    await expect(reading).rejects.toBeInstanceOf(InputError);
  });

  test('is not one with a Dockerfile beside a docker_image', async () => {
    const { task } = await read({ 'task.toml': 'environment.docker_image = "x"', 'environment/Dockerfile': '' });
    expect(task.environment).toMatchObject({ image: 'x', builds: false });
  });

  test.each(Object.keys(smallestTask))('without %s is refused in the name that the caller gives', async (missing) => {
    const archive = await archiveOf(
      Object.fromEntries(Object.entries(smallestTask).filter(([path]) => path !== missing)),
    );
    await expect(readTaskArchive(archive, { source: 'tasks/demo/' })).rejects.toThrow(
      new RegExp(`^tasks/demo(/|: there is no )${missing}`),
    );
  });

  test('that is cut off or of another format is refused', async () => {
    const whole = await archiveOf(smallestTask);
    for (const archive of [Buffer.alloc(0), Buffer.from('PK'), whole.subarray(0, -9), gzipSync('x'.repeat(600))]) {
      await expect(readTaskArchive(archive)).rejects.toThrow('not a whole tar.gz');
    }
  });

  test('that inflates past the limit is refused', async () => {
    const gibibyteOfZeros = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(1024 * 1024))));
    await expect(readTaskArchive(gibibyteOfZeros)).rejects.toBeInstanceOf(TooLargeError);
  });

  test('cannot pass the limits through hard links or implied folders', async () => {
    const many = (count: number, entry: (index: number) => [string, Member]): Members =>
      Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
    const hardLinks = many(100, (index) => [`${index}.bin`, { type: 'link', linkname: 'demo/big' }]);
    const deepFiles = many(limits.taskFiles / 100, (index) => [`${index}${'/a'.repeat(100)}`, '']);
    await expect(read({ big: Buffer.alloc(limits.taskBytes / 100), ...hardLinks })).rejects.toThrow('limit of 100 MiB');
    await expect(read(deepFiles)).rejects.toThrow('limit of 20,000 files');
  });
});
