/** A project fixture is a folder with prompt.txt and meta.toml. It is read as the task that it stands for. */

import { z } from 'zod';
import { regex } from '../checks/common.ts';
import { InputError } from '../errors.ts';
import type { TreeEntry } from '../file-tree.ts';
import { parseInput, quote } from '../parse.ts';
import type { TaskFiles } from './harbor-settings.ts';
import { commitId, label, repositoryUrl, text, unsupported } from './task-fields.ts';
import { readToml, settingsOf, type TaskSettings } from './task-file.ts';

export const rustImage = 'rust:1.90-bookworm';
const defaultSeconds = 900;

/** Tables whose keys may as well stand at the top. */
const groups = ['fixture', 'completion'];
const table = z.record(z.string(), z.unknown());
const descriptive = z.unknown().optional();

const metaSchema = z.strictObject({
  id: label.optional(),
  ...{ source: descriptive, difficulty: descriptive, description: descriptive, covers: descriptive },
  repo: z.strictObject({ url: repositoryUrl, pre_fix_commit: commitId }).optional(),
  oracle_cmd: text,
  expected_pattern: regex.optional(),
  require: z.array(text).optional(),
  // These are task.toml's tables, and are read as they are there.
  ...{ metadata: descriptive, environment: table.default({}), agent: table.default({}), verifier: table.default({}) },
  proctor: z
    .looseObject({ checks: z.array(z.unknown()).default([]), include: unsupported('copy the files in') })
    .prefault({}),
});
type Meta = z.infer<typeof metaSchema>;

/** One `cargo test`, up to the end of its own arguments. */
const cargoTest = /\b(cargo(?: +[+-]\S+)* +(?:test|t))(?=\s|$)([^;&|\n]*)/g;

function readMeta(toml: string, source: string): Meta {
  const flat = new Map<string, unknown>();
  for (const [name, value] of Object.entries(readToml(toml, source))) {
    const group = groups.includes(name) ? table.safeParse(value).data : undefined;
    for (const [key, inner] of Object.entries(group ?? { [name]: value })) {
      if (flat.has(key)) throw new InputError(`${source}: ${quote(key)} is given twice; keep one`);
      flat.set(key, inner);
    }
  }
  return parseInput(metaSchema, Object.fromEntries(flat), source);
}

export function repoOfFixture(toml: string, source: string): TaskSettings['repo'] {
  const { repo } = readMeta(toml, source);
  return repo ? { url: repo.url, commit: repo.pre_fix_commit } : null;
}

/** Moves a fixture's folders to where a task has them. A stored fixture is read again, and then has none to move. */
export function inTaskLayout(entries: readonly TreeEntry[], toml: string, source: string): TreeEntry[] {
  const isCalledByName = readMeta(toml, `${source}/meta.toml`).oracle_cmd.includes('completion-oracle');
  const places = new Map([
    ['starting-state', 'workspace'],
    ['completion-oracle', isCalledByName ? 'tests/workspace/completion-oracle' : 'tests/workspace'],
  ]);
  for (const [folder, place] of places) {
    const kind = entries.find(({ path }) => path === folder)?.kind;
    if (kind && kind !== 'folder') throw new InputError(`${source}/${folder}: this must be a folder, not a ${kind}`);
    if (kind && entries.some(({ path }) => path === place))
      throw new InputError(`${source}/${folder}: this takes the place of ${place}/; remove one of them`);
  }
  return entries.map((entry) => ({
    ...entry,
    path: entry.path.replace(/^[^/]+/, (folder) => places.get(folder) ?? folder),
  }));
}

/** Reads the text of a meta.toml. `start` is the paths of the starting state. */
export function parseFixture(toml: string, source: string, files: TaskFiles, start: readonly string[]): TaskSettings {
  const meta = readMeta(toml, source);
  if (!files.has('workspace')) {
    const advice = meta.repo
      ? "the service clones nothing, so send the commit's files as starting-state/"
      : 'give "repo.url" and "repo.pre_fix_commit", or add starting-state/';
    throw new InputError(`${source}: there is nothing to start from; ${advice}`);
  }
  const isCargo = /\bcargo\b/.test(meta.oracle_cmd);
  const ownsImage =
    'docker_image' in meta.environment || files.has('environment/Dockerfile') || files.compose('environment');
  const needsRust = isCargo && !ownsImage;
  const document = {
    task: { name: meta.id },
    environment: { ...(needsRust && { docker_image: rustImage }), ...meta.environment },
    agent: { timeout_sec: defaultSeconds, ...meta.agent },
    verifier: { timeout_sec: defaultSeconds, ...meta.verifier },
    proctor: {
      ...(meta.repo && { repo: { url: meta.repo.url, commit: meta.repo.pre_fix_commit } }),
      ...(needsRust && { host_tools: ['cargo', 'rustc'] }),
      ...(isCargo && cargoGlobs(start)),
      ...meta.proctor,
      checks: [oracleOf(meta, source), ...meta.proctor.checks],
    },
  };
  return settingsOf(document, source, files);
}

function oracleOf({ oracle_cmd: run, expected_pattern: expect, require }: Meta, source: string): object {
  const check = { id: 'oracle', ...(expect && { expect }) };
  const showsTests = run.search(cargoTest) !== -1 && !/--no-run\b|(?<!\|)\|(?!\|)|(?<!2)>(?!&)|2>(?!&)/.test(run);
  if (showsTests) return { ...check, kind: 'tests', format: 'cargo-log', run: namingEveryTest(run), require };
  if (require) throw new InputError(`${source}: "require" needs an "oracle_cmd" that prints the whole of cargo test`);
  return { ...check, kind: 'command', run };
}

/** Neither change alters whether the command passes. Without them, partial progress could not be counted. */
function namingEveryTest(command: string): string {
  const loud = (words: string): string => words.replace(/ +(-q|--quiet)(?=\s|$)/g, '');
  return command.replace(cargoTest, (_, call: string, rest: string) =>
    [loud(call), rest.includes('--no-fail-fast') ? '' : ' --no-fail-fast', loud(rest)].join(''),
  );
}

/** What was built stays behind, and the integration tests that a crate starts with are put back. */
function cargoGlobs(start: readonly string[]): { ignore: string[]; protected: string[] } {
  const literal = (path: string): string => path.replace(/[\\*?![\]{}()|+@]/g, '\\$&');
  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
  const crates = start.filter((path) => /(^|\/)Cargo\.toml$/.test(path)).map(folderOf);
  const testFolders = new Set(crates.map((crate) => `${crate}tests/`));
  return {
    ignore: [...new Set(['', ...crates])].map((crate) => `${literal(crate)}target/**`),
    protected: start.filter((path) => testFolders.has(folderOf(path))).map(literal),
  };
}
