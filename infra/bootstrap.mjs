// Brings a clone up to date before a script runs: installs the dependencies and, with --build, builds dist/.
// It runs before anything is installed, and leaves stdout to the command that follows it.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { platformProblem } from './embedded/platform.mjs';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */
/** @typedef {{ what: string, command: string[], sources(): string[], outputs: string[], stamp: string }} Target */

const root = fileURLToPath(new URL('..', import.meta.url));
const sourceFolders = ['core', 'workflows', 'activities', 'db', 'api', 'infra', 'cli', 'bench'];
const sourceFiles = ['package.json', 'package-lock.json', 'tsconfig.json'];
const infrastructureExitCode = 3;

/** @type {Target[]} */
const targets = [
  {
    what: 'Building',
    command: ['infra/build.mjs'],
    sources: () => sourceFolders.flatMap(filesUnder),
    outputs: ['proctor.js', 'bench.js', 'database-server.js', 'inspector.js', 'relay.js', 'workflow-bundle.js'],
    stamp: 'dist/.sources',
  },
  {
    what: 'Building the dashboard',
    command: ['node_modules/vite/bin/vite.js', 'build', 'web'],
    // Its last build listed what it imports from other folders.
    sources: () => [...filesUnder('web'), ...contentOf('dist/web/.imports').split('\n').filter(Boolean)],
    outputs: ['web/index.html', 'report/html-report.js'],
    stamp: 'dist/web/.sources',
  },
];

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

/**
 * @param {string} path
 * @returns {string}
 */
function contentOf(path) {
  return existsSync(join(root, path)) ? readFileSync(join(root, path), 'latin1') : '';
}

/**
 * @param {string[]} paths
 * @returns {string}
 */
function digestOf(paths) {
  const hash = createHash('sha256');
  for (const path of [...sourceFiles, ...paths.toSorted()]) hash.update(`\0${path}\0${contentOf(path)}`);
  return hash.digest('hex');
}

/**
 * @param {Target} target
 * @returns {void}
 */
function buildIfStale({ what, command, sources, outputs, stamp }) {
  const before = sources();
  const digest = digestOf(before);
  if (contentOf(stamp) === digest && outputs.every((name) => existsSync(join(root, 'dist', name)))) return;
  step(what, process.execPath, command);
  // The earlier digest lets a file that was edited during the build be built again, unless the list itself has changed.
  const after = sources();
  writeFileSync(join(root, stamp), String(after) === String(before) ? digest : digestOf(after));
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

// npm passes --global on to its own install in a git URL's clone, which then takes the folder that it is still filling.
if (process.env.npm_config_global === 'true' && !isInstalled())
  fail('npm cannot build Proctor while it installs it globally. Run: npm install --global "./$(npm pack -s URL)"');

if (!isInstalled()) {
  // The log level is stated because `npm run --silent` would pass its own on and hide any error.
  const flags = ['--include=dev', '--include=optional', '--no-audit', '--no-fund', '--loglevel=error'];
  // No dependency needs its script, and this package's own would start all this again.
  step('Installing dependencies', 'npm', ['ci', ...flags, '--ignore-scripts']);
}

if (process.argv.includes('--build')) targets.forEach(buildIfStale);
