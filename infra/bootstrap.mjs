// Brings a clone up to date before a script runs: installs the dependencies and, with --build, builds dist/.
// It runs before anything is installed, and leaves stdout to the command that follows it.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { platformProblem } from './embedded/platform.mjs';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

const root = fileURLToPath(new URL('..', import.meta.url));
const sourceFolders = ['core', 'workflows', 'activities', 'db', 'api', 'infra', 'cli', 'bench'];
const sourceFiles = ['package.json', 'package-lock.json', 'tsconfig.json'];
const builtFiles = ['proctor.js', 'bench.js', 'database-server.js', 'inspector.js', 'relay.js', 'workflow-bundle.js'];
const stamp = join(root, 'dist/.sources');
const infrastructureExitCode = 3;

/**
 * @param {string} lockFile
 * @returns {Packages}
 */
function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/**
 * npm records what it installed as its last step, whether the command was `ci` or `install`.
 * @returns {boolean}
 */
function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(([path, { version, optional }]) =>
    path in installed ? installed[path]?.version === version : path === '' || optional,
  );
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesUnder(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : entry.isFile() ? [path] : [];
  });
}

/** @returns {string} */
function digestOfSources() {
  const hash = createHash('sha256');
  for (const path of [...sourceFiles, ...sourceFolders.flatMap(filesUnder).sort()]) {
    hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest('hex');
}

/**
 * @param {string} digest
 * @returns {boolean}
 */
function isBuiltFrom(digest) {
  const complete = existsSync(stamp) && builtFiles.every((name) => existsSync(join(root, 'dist', name)));
  return complete && readFileSync(stamp, 'utf8') === digest;
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(infrastructureExitCode);
}

/**
 * @param {string} what
 * @param {string} command
 * @param {string[]} args
 * @returns {void}
 */
function step(what, command, args) {
  console.error(`${what}…`);
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', process.stderr, 'inherit'] });
  if (status !== 0) fail(`${what} failed${error ? `: ${error.message}` : '.'}`);
}

const problem = platformProblem();
if (problem) fail(problem);

if (!isInstalled()) {
  // The log level is stated because `npm run --silent` would pass its own on and hide any error.
  const flags = ['--include=dev', '--include=optional', '--no-audit', '--no-fund', '--loglevel=error'];
  step('Installing dependencies', 'npm', ['ci', ...flags]);
}

if (process.argv.includes('--build')) {
  const digest = digestOfSources();
  if (!isBuiltFrom(digest)) {
    step('Building', process.execPath, ['infra/build.mjs']);
    writeFileSync(stamp, digest);
  }
}
