import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { temporaryFolder } from './support.ts';

interface Clone {
  root: string;
  write(path: string, content: string): void;
  run(...args: string[]): SpawnSyncReturns<string>;
}

/** The real scripts among a few stand-in sources. */
function smallClone(): Clone {
  const root = temporaryFolder();
  for (const path of ['infra/bootstrap.mjs', 'infra/build.mjs', 'infra/embedded/platform.mjs']) {
    cpSync(join(packageRoot, path), join(root, path));
  }
  return {
    root,
    write(path, content) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content, { mode: 0o755 });
    },
    run: (...args) =>
      spawnSync(process.execPath, args, {
        cwd: root,
        env: { PATH: `${join(root, 'bin')}:${process.env.PATH}` },
        encoding: 'utf8',
      }),
  };
}

const lockWith = (version: string): string =>
  JSON.stringify({ packages: { '': {}, 'node_modules/needed': { version } } });

test('dependencies are installed when the lock file asks for others, and stdout stays empty', () => {
  const { write, run } = smallClone();
  write(
    'bin/npm',
    '#!/bin/sh\necho "npm $*"; mkdir -p node_modules; cp package-lock.json node_modules/.package-lock.json',
  );
  const installs = { status: 0, stdout: '', stderr: expect.stringContaining('npm ci --include=dev') };

  write('package-lock.json', lockWith('1.0.0'));
  expect(run('infra/bootstrap.mjs')).toMatchObject(installs);
  write('package-lock.json', lockWith('1.0.0'));
  expect(run('infra/bootstrap.mjs')).toMatchObject({ status: 0, stderr: '' });
  write('package-lock.json', lockWith('2.0.0'));
  expect(run('infra/bootstrap.mjs')).toMatchObject(installs);
});

test('each build runs again only when one of its sources has changed or the last one failed', () => {
  const { write, run } = smallClone();
  for (const folder of ['core', 'workflows', 'activities', 'db', 'api', 'cli', 'bench', 'web'])
    write(`${folder}/a.ts`, '');
  write('dist/web/index.html', '');
  write('dist/report/html-report.js', '');
  write('node_modules/vite/bin/vite.js', 'require("node:fs").writeFileSync("dist/web/.imports", "api/a.ts");');
  for (const file of ['package.json', 'tsconfig.json']) write(file, '{}');
  for (const name of ['proctor', 'bench', 'database-server', 'inspector', 'relay', 'workflow-bundle'])
    write(`dist/${name}.js`, '');
  write('package-lock.json', '{"packages": {}}');
  write('infra/build.mjs', 'import { existsSync } from "node:fs"; process.exit(existsSync("broken") ? 1 : 0);');
  const build = (): unknown => run('infra/bootstrap.mjs', '--build');

  const [service, dashboard] = ['Building…\n', 'Building the dashboard…\n'];

  expect(build()).toMatchObject({ status: 0, stderr: service + dashboard });
  expect(build()).toMatchObject({ status: 0, stderr: '' });
  for (const [folder, stderr] of Object.entries({ db: service, web: dashboard, api: service + dashboard })) {
    write(`${folder}/a.ts`, 'changed');
    expect(build()).toMatchObject({ status: 0, stderr });
  }
  write('core/a.ts', 'changed');
  write('broken', '');
  expect([build(), build()]).toMatchObject([{ status: 3 }, { status: 3 }]);
});

test('workflow code that reaches a Node built-in fails the build', () => {
  const { root, write, run } = smallClone();
  symlinkSync(join(packageRoot, 'node_modules'), join(root, 'node_modules'));
  write('core/shared.ts', "export { readFile } from 'fs';");
  write('workflows/index.ts', "export * from '../core/shared.ts';");

  expect(run('infra/build.mjs', 'workflows')).toMatchObject({ status: 1, stderr: expect.stringMatching(/disallowed/) });
  expect(existsSync(join(root, 'dist/workflow-bundle.js'))).toBe(false);
});
