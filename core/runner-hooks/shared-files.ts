import { stringify as stableJson } from 'safe-stable-stringify';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { isObject } from '../json.ts';
import { type Baseline, isInstalled, runnerProgram } from './hook-paths.ts';

/**
 * For a file of which only a part is a hook. Gives the submitted text with that part as it was at the start, which is
 * `submitted` itself if the part is unchanged. A file that is absent is empty.
 */
export type Mend = (submitted: string, start: string, baseline: Baseline) => string;

export interface SharedFile {
  mend: Mend;
  what: string;
}

type Table = Record<string, unknown>;

export function sharedFileAt(path: string): SharedFile | null {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (name.endsWith('.pth'))
    return { mend: wholeIf(/(^|[\n-\r\x85\u2028\u2029])import[ \t]/), what: 'Python runs its import lines by itself' };
  if (name === 'entry_points.txt') return { mend: wholeIf(/pytest11/), what: 'it registers a pytest plugin' };
  if (isInstalled(path)) return null;
  if (name === 'pyproject.toml') return { mend: mendPyproject, what: "it holds pytest's settings" };
  if (name === 'tox.ini' || name === 'setup.cfg') return { mend: mendIni, what: "it holds pytest's settings" };
  if (name === 'package.json') return { mend: mendManifest, what: "it holds the test runner's settings and scripts" };
  if (name === 'Cargo.toml') return { mend: mendCargo, what: 'it says which tests Cargo runs, and how' };
  if (/^\.(npmrc|yarnrc(\.yml)?)$/.test(name)) return { mend: mendNpmrc, what: 'it says how scripts are run' };
  return null;
}

function wholeIf(hook: RegExp): Mend {
  return (submitted, start) => (hook.test(submitted) ? start : submitted);
}

function byLines(areHooks: (lines: string[]) => boolean[]): Mend {
  const split = (text: string): [hooks: string[], others: string[]] => {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of these
    const lines = text.split(/\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/);
    const hooks = areHooks(lines);
    return [lines.filter((line, index) => hooks[index] && line.trim()), lines.filter((_, index) => !hooks[index])];
  };
  return (submitted, start) => {
    const [[hooks, others], [original]] = [split(submitted), split(start)];
    return hooks.join('\n') === original.join('\n') ? submitted : `${[...others, ...original].join('\n').trim()}\n`;
  };
}

const mendIni = byLines((lines) => {
  let isPytest = false;
  return lines.map((line) => {
    if (/^\[(tool:)?pytest\]/.test(line)) isPytest = true;
    else if (/^\[[^#;]*\][ \t]*([#;].*)?$/.test(line)) isPytest = false;
    return isPytest;
  });
});

/** npm expands variables and escapes in a key, so a key that has either could be any other. */
const mendNpmrc = byLines((lines) =>
  lines.map((line) => /^(?!\s*[#;])[^=]*(node.?options|shell|config|onload|yarn.?path|[$\\])/i.test(line)),
);

function mendPyproject(submitted: string, start: string): string {
  const [project, original] = [readToml(submitted), readToml(start)];
  // Python's reader may take what this one does not, and a task may be to mend a file that neither takes.
  if (!project) return /pytest|\\[uUx]/.test(submitted) ? start : submitted;
  if (!original) return submitted;
  return putBack(project, original, 'tool', (key) => key === 'pytest')
    ? toToml(project, { numbersAsFloat: true })
    : submitted;
}

/** A new crate is the agent's own, and a new dependency or member of the workspace stays. */
function mendCargo(submitted: string, start: string): string {
  if (start === '' || submitted === '') return submitted;
  const [manifest, original] = [readToml(submitted), readToml(start)];
  if (!manifest) return /test|harness|build|members|profile|\\[uUx]/.test(submitted) ? start : submitted;
  if (!original) return submitted;

  const among =
    (...keys: string[]) =>
    (key: string): boolean =>
      keys.includes(key);
  const ofTarget = among('test', 'doctest', 'harness', 'required-features');
  const changes = [
    ...['package', 'project'].map((name) =>
      putBack(manifest, original, name, among('autotests', 'build', 'workspace')),
    ),
    putBack({ manifest }, { manifest: original }, 'manifest', among('test')),
    putBack(manifest, original, 'lib', ofTarget),
    ...listOf(manifest.bin).map((bin) => {
      const before = listOf(original.bin).find((each) => tableOf(each).name === tableOf(bin).name);
      return putBack({ bin }, { bin: before }, 'bin', among('test', 'harness'));
    }),
    putBack(manifest, original, 'profile', among('dev', 'test')),
    putBack(manifest, original, 'dev-dependencies', (name) => name in tableOf(original['dev-dependencies'])),
    putBack(manifest, original, 'workspace', among('default-members', 'exclude')),
    putBackMembers(manifest, original),
  ];
  return changes.includes(true) ? toToml(manifest, { numbersAsFloat: true }) : submitted;
}

function putBackMembers(manifest: Table, original: Table): boolean {
  const members = listOf(tableOf(manifest.workspace).members);
  const dropped = listOf(tableOf(original.workspace).members).filter((member) => !members.includes(member));
  if (dropped.length > 0) manifest.workspace = { ...tableOf(manifest.workspace), members: [...members, ...dropped] };
  return dropped.length > 0;
}

function mendManifest(submitted: string, start: string, { commands }: Baseline): string {
  const read = (text: string): Table | null => attempt(() => tableOf(JSON.parse(text || '{}')));
  const [manifest, original] = [read(submitted), read(start)];
  if (!manifest || !original) return submitted;

  const scripts = /\b(np[mx]|pnpm|yarn|bun)\b|--run\b/.test(commands) ? Object.keys(tableOf(original.scripts)) : [];
  const testScripts = scripts
    .filter((name) => /^test\b/.test(name))
    .flatMap((name) => [name, `pre${name}`, `post${name}`]);
  const changes = [
    putBack({ manifest }, { manifest: original }, 'manifest', (key) => ['jest', 'mocha', 'ava', 'tap'].includes(key)),
    putBack(manifest, original, 'scripts', (name) => testScripts.includes(name)),
    // npx prefers a project's own programs to those of its dependencies.
    putBack(manifest, original, 'bin', (name) => runnerProgram.test(name)),
  ];
  return changes.includes(true) ? `${JSON.stringify(manifest, null, 2)}\n` : submitted;
}

/** Makes the hook keys of one table in `document` what they are in `original`, and says if any was not. */
function putBack(document: Table, original: Table, name: string, isHook: (key: string) => boolean): boolean {
  const [table, before] = [tableOf(document[name]), tableOf(original[name])];
  const changed = Object.keys({ ...table, ...before }).filter(
    (key) => isHook(key) && stableJson(table[key]) !== stableJson(before[key]),
  );
  for (const key of changed) {
    if (key in before) table[key] = before[key];
    else delete table[key];
  }
  if (changed.length > 0) document[name] = table;
  return changed.length > 0;
}

function tableOf(value: unknown): Table {
  return isObject(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function readToml(text: string): Table | null {
  return attempt(() => parseToml(text, { integersAsBigInt: true }));
}

function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
