import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { ladderPath, ladderServiceForFile, runFolder, timeout } from '../support/ladder.ts';

const service = ladderServiceForFile();
const listed = JSON.parse(readFileSync(ladderPath('source/environment/dependencies.json'), 'utf8'));

let tasks = 0;

/** Runs a command on some files, in the ladder's environment and as a user that the image does not know. */
async function expectToSucceed(command: string, files: Record<string, string> = {}) {
  const check = { id: 'command', kind: 'command', run: `set -e\n${command}`, timeout_sec: 1800 };
  const folder = service.folder(`environment-${++tasks}`, {
    'task.toml': toToml({
      environment: { build_timeout_sec: 2400 },
      verifier: { user: '4321' },
      proctor: { checks: [check] },
    }),
    'instruction.md': 'Do nothing.',
    'solution/solve.sh': 'true',
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`workspace/${path}`, text])),
  });
  cpSync(ladderPath('source/environment'), join(folder, 'environment'), { recursive: true });

  const { error, checks } = await runFolder(service, folder, { agent: 'solution' });
  expect(error).toBeNull();
  expect(checks[0].status, checks[0].detail).toBe('PASS');
}

describe.skipIf(!service)("the ladder's environment", { timeout }, () => {
  it('gives no way to be a superuser of the test database', () =>
    expectToSucceed(`
      test "$(psql -Atc 'SHOW is_superuser')" = off
      PGPASSWORD=removed-at-start psql --username postgres 2>&1 | grep 'password authentication failed'`));

  it('has every listed library, whatever repositories a build declares', { tags: ['thorough'] }, () =>
    expectToSucceed('gradle --no-daemon bootJar', {
      'settings.gradle.kts': `
        pluginManagement { repositories { gradlePluginPortal(); google() } }
        dependencyResolutionManagement {
          repositoriesMode = RepositoriesMode.FAIL_ON_PROJECT_REPOS
          repositories { mavenLocal(); maven("https://repository.invalid/maven"); mavenCentral() }
        }`,
      'build.gradle.kts': `
        plugins {
          java
          ${Object.entries(listed.gradlePlugins)
            .map(([id, version]) => `id("${id}") version "${version}"`)
            .join('\n')}
        }
        dependencies {
          annotationProcessor("org.projectlombok:lombok")
          ${listed.maven.map((library) => `implementation("${library}")`).join('\n')}
        }`,
      'src/main/java/Main.java': `
        @lombok.Value public class Main {
          String name;
          public static void main(String[] args) { new Main("a").getName(); }
        }`,
    }),
  );

  it('installs the listed npm packages by their major versions', { tags: ['thorough'] }, () =>
    expectToSucceed(
      `npm install ${Object.entries(listed.npm)
        .map(([name, version]) => `${name}@${Number.parseInt(String(version), 10)}`)
        .join(' ')}
      npm ls ${Object.entries(listed.npm)
        .map(([name, version]) => `${name}@${version}`)
        .join('\nnpm ls ')}
      npx vitest run`,
      { 'package.json': '{}', 'sum.test.ts': "import { it } from 'vitest';\nit('runs', () => {});" },
    ),
  );

  it('sends Gradle and npm to their proxies', { tags: ['thorough'] }, () =>
    expectToSucceed(
      `node proxy.js >asked &
      until curl --silent localhost:9000; do sleep 0.1; done
      LADDER_MAVEN_PROXY=http://localhost:9000/maven gradle --no-daemon dependencies --configuration runtimeClasspath
      LADDER_NPM_PROXY=http://localhost:9000/npm npm view unlisted || true
      grep /maven/example/unlisted/1/unlisted-1.pom asked
      grep /npm/unlisted asked`,
      {
        'proxy.js': `require('node:http').createServer(({ url }, reply) => {
          console.log(url);
          reply.writeHead(404).end();
        }).listen(9000);`,
        'settings.gradle': '',
        'build.gradle': `
          plugins { id 'java' }
          repositories { mavenCentral() }
          dependencies { implementation 'example:unlisted:1' }`,
      },
    ),
  );
});
