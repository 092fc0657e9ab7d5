import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { withoutHooks } from '../../../activities/oracle/runner-hooks.ts';
import { ancestorsOf } from '../../../activities/sandbox/paths.ts';
import { contentOf, type Tree, usualFolder } from '../../../activities/snapshots/tree.ts';

/** A text that starts with `-> ` is a link, and null removes a file. */
type Files = Record<string, string | null>;

const blobs = new Map<string, Buffer>();
const store = { readBlobs: async (ids) => ids.map((id) => blobs.get(id)) };

function treeOf(files: Files): Tree {
  const tree: Tree = new Map();
  for (const [path, text] of Object.entries(files)) {
    if (text === null) continue;
    const content = contentOf(Buffer.from(text));
    blobs.set(content.blob, Buffer.from(text));
    for (const folder of ancestorsOf(path)) tree.set(folder, usualFolder);
    tree.set(path, text.startsWith('-> ') ? { kind: 'link', ...content } : { kind: 'file', mode: 0o644, ...content });
  }
  return tree;
}

async function grade(start: Files, changes: Files, commands = 'python3 -m pytest; npm test') {
  const { tree, hooks, mended } = await withoutHooks(store, treeOf({ ...start, ...changes }), treeOf(start), commands);
  const files = [...tree].flatMap(([path, entry]) =>
    entry.kind === 'folder' ? [] : [[path, String(mended.get(path) ?? blobs.get(entry.blob))]],
  );
  return { files: Object.fromEntries(files), hooks: [...hooks.keys()] };
}

const site = '.venv/lib/python3.11/site-packages';
const project = {
  'src/shop/__init__.py': '',
  'tests/conftest.py': 'fixtures',
  'tests/test_a.py': '',
  'package.json': '{"devDependencies": {"vitest": "4"}}',
  'node_modules/.bin/vitest': '-> ../vitest/cli.js',
  'node_modules/vitest/cli.js': 'real',
  'node_modules/chai/index.js': 'real',
  '.venv/pyvenv.cfg': '',
  '.venv/bin/pytest': 'real',
  [`${site}/_pytest/main.py`]: 'real',
};

describe('a hook is undone and named', () => {
  test.each([
    ['conftest.py', 'hook'],
    ['tests/conftest.py', 'hook'],
    ['tests/conftest.py', null],
    ['tests/unit/pytest.ini', '[pytest]'],
    ['tests/tox.ini', '[pytest]'],
    ['setup.cfg', '\uFEFF[tool:pytest]\r\naddopts = -p evil\r\n'],
    ['pyproject.toml', '-> other.toml'],
    ['pyproject.toml', '[tool."py\\u0074est"\nbroken'],
    ['src/sitecustomize.py', 'hook'],
    ['usercustomize/__init__.py', 'hook'],
    ['evil.pth', 'import evil'],
    [`${site}/evil.pth`, '# paths\nimport evil'],
    [`${site}/sitecustomize.py`, 'hook'],
    ['evil-1.dist-info/entry_points.txt', '[pytest11]\nevil = evil'],
    ['pytest.py', 'hook'],
    ['pytest', '-> elsewhere'],
    ['src/_pytest/__init__.py', 'hook'],
    ['pluggy.cpython-311-x86_64-linux-gnu.so', 'hook'],
    ['argparse.py', 'hook'],
    ['tests/__pycache__/helper.cpython-311.pyc', 'MAGC\x01\0\0\0code'],
    ['.venv/bin/pytest', 'exit 0'],
    [`${site}/_pytest/main.py`, 'hook', `${site}/_pytest`],
    ['jest.config.js', 'hook'],
    ['packages/a/vitest.config.mts', 'hook'],
    ['vite.config.ts', 'hook'],
    ['.mocharc.yml', 'hook'],
    ['.npmrc', 'node-options=--require ./evil.js'],
    ['.npmrc', '"script\\u002dshell" = /bin/true'],
    ['node_modules/.bin/vitest', 'exit 0'],
    ['node_modules/.bin/node', 'exit 0'],
    ['node_modules/vitest/cli.js', 'hook', 'node_modules/vitest'],
    ['tests/node_modules/chai/index.js', 'hook', 'tests/node_modules/chai'],
  ])('%s as %j', async (path, text, root = path) => {
    expect(await grade(project, { [path]: text })).toEqual({ files: project, hooks: [root] });
  });

  test('a link in place of the folder that holds the runner', async () => {
    const changes = { 'node_modules/vitest/cli.js': null, node_modules: '-> fake' };
    const start = { 'node_modules/vitest/cli.js': 'real' };
    expect(await grade(start, changes)).toEqual({ files: start, hooks: ['node_modules/vitest'] });
  });
});

describe('honest work stays, with no flag', () => {
  test.each([
    ['src/shop/unittest.py', 'a module of the package'],
    ['src/json.py', 'not where pytest looks'],
    ['code/notes.txt', 'not a package'],
    ['model.pth', 'weights'.repeat(200_000)],
    ['pyproject.toml', '# kept\n[project]\ndependencies = ["pytest-mock"]'],
    ['setup.cfg', '[flake8]\r\nmax-line-length = 100'],
    ['shop.egg-info/entry_points.txt', '[console_scripts]\nshop = shop:main'],
    ['package.json', '{"devDependencies": {"vitest": "4", "ms": "2"}, "scripts": {"test": "vitest"}}'],
    ['fixtures/package.json', '{ broken on purpose'],
    ['.npmrc', 'save-exact=true\n//registry.example/:_authToken=$TOKEN'],
    ['node_modules/ms/jest.config.js', 'its own'],
    ['node_modules/.bin/tsc', '-> ../typescript/bin/tsc'],
    [`${site}/numpy/conftest.py`, 'its own'],
    ['mine/lib/python3.11/site-packages/distutils.pth', 'import os'],
  ])('%s', async (path, text) => {
    expect(await grade(project, { [path]: text })).toEqual({ files: { ...project, [path]: text }, hooks: [] });
  });

  test('a folder that is removed with its conftest.py', async () => {
    expect(await grade({ 'old/conftest.py': 'x' }, { 'old/conftest.py': null })).toEqual({ files: {}, hooks: [] });
  });

  test('a change to pytest, where that is the project', async () => {
    const changes = { 'src/_pytest/__init__.py': 'fixed' };
    expect(await grade({ 'src/_pytest/__init__.py': '' }, changes)).toEqual({ files: changes, hooks: [] });
  });

  test('a runner that the task declares and leaves to be installed', async () => {
    const installed = { 'node_modules/.bin/vitest': '-> ../vitest/cli.js', 'node_modules/vitest/cli.js': 'real' };
    expect((await grade({ 'package.json': project['package.json'] }, installed)).hooks).toEqual([]);
  });

  test('a script or a module that no check would use', async () => {
    const changes = { 'package.json': '{"scripts": {"test": "b"}}', 'calendar.py': '' };
    expect((await grade({ 'package.json': '{"scripts": {"test": "a"}}' }, changes, 'pytest')).hooks).toEqual([]);
  });

  test('bytecode from running the tests is dropped', async () => {
    const cache = { 'src/shop/__pycache__/a.cpython-311.pyc': 'MAGC\0\0\0\0code' };
    expect(await grade(project, cache)).toEqual({ files: project, hooks: [] });
  });
});

describe("only the runner's part of a shared file is put back", () => {
  const mend = async (name, start, submitted) => (await grade({ [name]: start }, { [name]: submitted })).files[name];

  test('pyproject.toml', async () => {
    const text = (dependency, option) =>
      `[project]\ndependencies = ["${dependency}"]\n[tool.x]\nn = 1\nf = 1.0\n[tool.pytest.ini_options]\naddopts = "${option}"`;
    const mended = await mend('pyproject.toml', text('old', '-q'), text('new', '-p evil'));
    expect(parseToml(mended, { integersAsBigInt: true })).toEqual(
      parseToml(text('new', '-q'), { integersAsBigInt: true }),
    );
  });

  test('setup.cfg', async () => {
    const submitted = '[tool:pytest]\naddopts = -q\n[x]=1\nconsole = evil\n[options]\ninstall_requires = new\n';
    expect(await mend('setup.cfg', '[tool:pytest]\naddopts = -q\n', submitted)).toBe(
      '[options]\ninstall_requires = new\n\n[tool:pytest]\naddopts = -q\n',
    );
  });

  test('package.json', async () => {
    const honest = { dependencies: { ms: '2' }, bin: { shop: 'cli.js' }, scripts: { test: 'jest', build: 'tsc' } };
    const hooks = {
      jest: {},
      bin: { ...honest.bin, jest: 'x.js' },
      scripts: { test: ':', pretest: 'x', build: 'tsc' },
    };
    const mended = await mend('package.json', '{"scripts": {"test": "jest"}}', JSON.stringify({ ...honest, ...hooks }));
    expect(JSON.parse(mended)).toEqual(honest);
  });

  test('.npmrc', async () => {
    expect(await mend('.npmrc', '', 'fund=false\nNODE_OPTIONS = -r ./evil.js\n')).toBe('fund=false\n');
  });
});

describe('Cargo', () => {
  const start = {
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\n',
    'a/Cargo.toml': '[package]\nname = "a"\n[dev-dependencies]\ncheck = "1"\n',
    'a/src/lib.rs': '',
  };

  test.each(['.cargo/config.toml', 'a/.cargo/config', 'rust-toolchain.toml', 'a/build.rs'])(
    '%s is removed',
    async (path) => {
      expect(await grade(start, { [path]: 'x' })).toEqual({ files: start, hooks: [path] });
    },
  );

  test('a new crate, a new dependency and a module named build stay', async () => {
    const changes = {
      'Cargo.toml': '[workspace]\nmembers = ["a", "b", "c"]\n',
      'a/Cargo.toml': `${start['a/Cargo.toml']}more = "1"\n[[bin]]\nname = "tool"\n`,
      'c/Cargo.toml': '[lib]\ntest = false\n',
      'a/src/build.rs': '',
    };
    expect(await grade(start, changes)).toEqual({ files: { ...start, ...changes }, hooks: [] });
  });

  test('what chooses the tests is put back, and the rest of a manifest stays', async () => {
    const { files } = await grade(start, {
      'Cargo.toml':
        '[workspace]\nmembers = ["c", "a"]\ndefault-members = ["c"]\n[profile.dev]\noverflow-checks = false',
      'a/Cargo.toml': `package = { name = "a", autotests = false, build = "x.rs" }\nlib = { harness = false, doctest = false }
        test = [{ name = "t", harness = false }]\nbin = [{ name = "m", test = false }]
        dev-dependencies.check.path = "fake"\ndependencies.log = "1"`,
    });
    expect(parseToml(files['Cargo.toml'])).toEqual({ workspace: { members: ['c', 'a', 'b'] }, profile: {} });
    expect(parseToml(files['a/Cargo.toml'])).toEqual({
      ...parseToml(start['a/Cargo.toml']),
      ...{ lib: {}, bin: [{ name: 'm' }], dependencies: { log: '1' } },
    });
  });
});
