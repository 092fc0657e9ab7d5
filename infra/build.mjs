// Builds dist/. With arguments, builds only the parts that they name.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** @typedef {{ path: string, text: string }} Output */

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const chunks = join(dist, 'chunks');
const dayMs = 24 * 60 * 60 * 1000;

/** @type {Record<string, () => Promise<Output[]>>} */
const parts = {
  database: () => bundle({ 'database-server': 'infra/embedded/database-server.ts' }),
  inspector: () => bundle({ inspector: 'activities/inspection/inspector-process.ts' }),
  probe: () => bundle({ probe: 'activities/oracle/stack/probe-process.ts' }),
  relay: () => bundle({ relay: 'activities/gateway/relay-process.ts' }),
  workflows: bundleWorkflows,
  commands: () => bundle({ proctor: 'cli/main.ts', bench: 'bench/main.ts' }),
};

/**
 * @param {Record<string, string>} entryPoints
 * @returns {Promise<Output[]>}
 */
async function bundle(entryPoints) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    sourcemap: true,
    // A step is named in a run's log after its function.
    keepNames: true,
    write: false,
    // In every file, since esbuild has no banner for entry points alone; it keeps the source maps in step.
    banner: { js: '#!/usr/bin/env node' },
    logLevel: 'silent',
  });
  return outputFiles;
}

/**
 * Fails if workflow code reaches a Node built-in or the client.
 * @returns {Promise<Output[]>}
 */
async function bundleWorkflows() {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const workflowsPath = join(root, 'workflows/index.ts');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('WARN') });
  return [{ path: join(dist, 'workflow-bundle.js'), text: code }];
}

/**
 * A running service may yet import a chunk of an earlier build, so only those long since replaced are removed.
 * @returns {void}
 */
function removeOldChunks() {
  const names = existsSync(chunks) ? readdirSync(chunks) : [];
  const writtenAt = names.map((name) => statSync(join(chunks, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const cutoff = Math.max(...writtenAt) - dayMs;
  for (const [index, name] of names.entries()) {
    if ((writtenAt[index] ?? 0) < cutoff) rmSync(join(chunks, name), { force: true });
  }
}

/**
 * Replaces the file in one step, so that a process that starts meanwhile never reads half of it.
 * @param {Output} output
 * @returns {void}
 */
function publish({ path, text }) {
  const draft = join(dist, `.draft-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text, { mode: dirname(path) === dist && text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, path);
}

/**
 * @param {string[]} names
 * @returns {Promise<void>}
 */
async function main(names) {
  const built = await Promise.all(
    names.map((name) => parts[name]?.() ?? Promise.reject(new Error(`the parts are ${Object.keys(parts).join(', ')}`))),
  );
  const outputs = built.flat();
  removeOldChunks();
  // Chunks go first, so that no entry point names one that is not there yet.
  for (const output of outputs) if (dirname(output.path) === chunks) publish(output);
  for (const output of outputs) if (dirname(output.path) !== chunks) publish(output);
}

await main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)).catch((error) => {
  console.error(`The build failed: ${error.message}`);
  process.exitCode = 1;
});
