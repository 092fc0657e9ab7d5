import { expect, test } from 'vitest';
import { readTaskArchive } from '../../../activities/tasks/read-task-archive.ts';
import { globMatcher } from '../../../core/globs.ts';
import { rustImage } from '../../../core/tasks/project-fixture.ts';
import { canUseHostTools } from '../../../core/tasks/without-docker.ts';
import { archiveOf } from './archives.ts';

const base = { 'prompt.txt': 'Fix it.\n', 'starting-state/Cargo.toml': '' };
const cargo = 'oracle_cmd = "cargo test"\n';
const read = async (meta: string, files: object = base) =>
  readTaskArchive(await archiveOf({ 'meta.toml': meta, ...files }));

test('a fixture is a task, and is the same one when its stored files are read again', async () => {
  const { task, files } = await read(`id = "a#1"\n${cargo}`, { ...base, 'completion-oracle/tests/t.rs': 'hidden' });
  expect(task).toMatchObject({
    ...{ name: 'a#1', instruction: 'Fix it.', hasOverlay: true, budget: { seconds: 900 } },
    environment: { image: rustImage, network: 'none' },
    verifier: { mode: 'fresh' },
    checks: [{ kind: 'tests', format: 'cargo-log', timeoutSeconds: 900 }],
  });
  const stored = Object.fromEntries(files.flatMap((file) => ('content' in file ? [[file.path, file.content]] : [])));
  expect(Object.keys(stored)).toEqual([
    'meta.toml',
    'prompt.txt',
    'tests/workspace/tests/t.rs',
    'workspace/Cargo.toml',
  ]);
  expect((await readTaskArchive(await archiveOf(stored))).task).toEqual(task);
});

test('keys may be grouped in tables, and saved on Windows', async () => {
  const meta = `\ufeff[fixture]\nid = "x"\ndifficulty = 3\n[repo]\nurl = "https://example.com/r"\npre_fix_commit = "abcdef0"
    [completion]\noracle_cmd = """\nmake\nmake check"""\nexpected_pattern = "^OK"`;
  expect((await read(meta.replaceAll('\n', '\r\n'))).task).toMatchObject({
    ...{ name: 'x', repo: { commit: 'abcdef0' }, environment: { image: null }, protected: [] },
    checks: [{ kind: 'command', run: 'make\nmake check', expect: '^OK' }],
  });
});

test.each([
  ['cargo test -q -p a -- --quiet x', 'tests', 'cargo test --no-fail-fast -p a -- x'],
  ['cd a && cargo +beta test --no-fail-fast 2>&1 && grep -q a b', 'tests', null],
  ['cargo test 2>&1 | tail -5', 'command', null],
  ['cargo test > log', 'command', null],
  ['cargo test --no-run', 'command', null],
  ['cargo build', 'command', null],
])('%s is a %s check', async (command, kind, run) => {
  expect((await read(`oracle_cmd = "${command}"`)).task.checks).toMatchObject([{ kind, run: run ?? command }]);
});

test("a crate's build folder is ignored and its tests are protected, whatever their names", async () => {
  const paths = ['a [1]/Cargo.toml', 'a [1]/tests/t.rs', 'a [1]/src/tests/mod.rs', 'src/target/mod.rs'];
  const { task } = await read(cargo, {
    ...base,
    ...Object.fromEntries(paths.map((path) => [`starting-state/${path}`, ''])),
  });
  const all = [...paths, 'target/debug/x', 'a [1]/target/x', 'a [1]/tests/new.rs'];
  expect(all.filter(globMatcher(task.protected))).toEqual(['a [1]/tests/t.rs']);
  expect(all.filter(globMatcher(task.ignore))).toEqual(['target/debug/x', 'a [1]/target/x']);
});

test.each([
  ['', true],
  ['[proctor]\nsetup = "cargo fetch"', true],
  ['[environment]\ndocker_image = "rust:nightly"', false],
  ['[agent]\nnetwork_mode = "public"', false],
])("with %j, whether the host's Rust will do is %s", async (tables, willDo) => {
  expect(canUseHostTools((await read(cargo + tables)).task)).toBe(willDo);
});

test('an oracle that the command calls by its folder stays in it', async () => {
  const { files } = await read('oracle_cmd = "sh completion-oracle/run.sh"', {
    ...base,
    'completion-oracle/run.sh': '',
  });
  expect(files.map(({ path }) => path)).toContain('tests/workspace/completion-oracle/run.sh');
});

test.each([
  ['', base, 'demo/meta.toml: "oracle_cmd" is missing'],
  [`${cargo}expected_patern = "x"`, base, 'did you mean "expected_pattern"?'],
  [`${cargo}expected_pattern = "("`, base, 'meta.toml: "expected_pattern" is not a JavaScript regular expression'],
  [`${cargo}[completion]\n${cargo}`, base, '"oracle_cmd" is given twice'],
  [`${cargo}repo = { url = "u", pre_fix_commit = "main" }`, base, `"repo.pre_fix_commit" must be a commit's id`],
  [`${cargo}[proctor]\nsetp = "x"`, base, 'meta.toml: "proctor" has an unknown key "setp"'],
  ['oracle_cmd = "make"\nrequire = ["a"]', base, '"require" needs'],
  [cargo, { 'prompt.txt': 'x' }, 'meta.toml: there is nothing to start from'],
  [`${cargo}repo = { url = "u", pre_fix_commit = "abcdef0" }`, { 'prompt.txt': 'x' }, 'the service clones nothing'],
  [cargo, { 'starting-state/a': '' }, 'demo/prompt.txt: this file is missing'],
  [cargo, { ...base, 'workspace/a': '' }, 'starting-state: this takes the place of workspace/'],
])('refuses %j', async (meta, files, message) => {
  await expect(read(meta, files)).rejects.toThrow(message);
});
