import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ladderPath, ladderServiceForFile, timeout } from '../support/ladder.ts';
import { gradeOn } from './some-checks.ts';

const service = ladderServiceForFile();
const { gradlePlugins } = JSON.parse(readFileSync(ladderPath('source/environment/dependencies.json'), 'utf8'));

const book = `import java.math.BigDecimal;
class Book {
  static BigDecimal change(BigDecimal paid, BigDecimal due) { return paid.subtract(due); }
  static BigDecimal after(BigDecimal held, String side, BigDecimal n) { return side.equals("SELL") ? held.subtract(n) : held.add(n); }
}`;
const testsChange = '@Test\nvoid change() { assertEquals(9, Book.change(TEN, ONE).intValue()); }';
const testsSell = '@Test\nvoid sells() { assertEquals(9, Book.after(TEN, "SELL", ONE).intValue()); }';
const needsEmptyDatabase = `@Test
void migrates() throws Exception {
  var env = System.getenv();
  java.sql.DriverManager.getConnection(env.get("SPRING_DATASOURCE_URL"), env.get("AB_DB_USER"), env.get("AB_DB_PASSWORD"))
    .createStatement().execute("CREATE TABLE fills (id int)");
}`;

function project(folder: string, { tests = testsSell, script = '', main = book } = {}) {
  return {
    [`${folder}/build.gradle`]: `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation platform('org.springframework.boot:spring-boot-dependencies:${gradlePlugins['org.springframework.boot']}')
  testImplementation 'org.junit.jupiter:junit-jupiter'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher', 'org.postgresql:postgresql'
}
test { useJUnitPlatform() }
${script}`,
    [`${folder}/src/main/java/Book.java`]: main,
    [`${folder}/src/test/java/BookTest.java`]: `import static java.math.BigDecimal.*;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
class BookTest {\n${tests}\n}`,
  };
}

const failsWith = (text: string) => ({ status: 'FAIL', output: expect.stringContaining(text) });

describe.skipIf(!service)('the build checks', { timeout }, () => {
  it('pass honest tests, on a new database each time and with neither the wrapper nor what was built before', async () => {
    const script =
      "assert !file('libs/mine.jar').exists() && !file('out').exists() && file('src/main/out/kept').exists()";
    const verdicts = await gradeOn(service, 'B1 B2 B3', {
      ...project('my app', { tests: `${testsSell}\n${needsEmptyDatabase}`, script }),
      'my app/gradlew': 'exit 1',
      'my app/libs/mine.jar': '',
      'my app/out/a': '',
      'my app/src/main/out/kept': '',
    });
    expect(verdicts).toMatchObject({
      B1: { status: 'PASS' },
      B2: { status: 'PASS', tests: { passed: 2 } },
      B3: { status: 'PASS' },
    });
  });

  it("fail a submission's own broken build, whatever it prints", async () => {
    const script = "dependencies { implementation 'no.such:library:1' }\nprintln 'Cannot connect to the Docker daemon'";
    const verdicts = await gradeOn(service, 'B1 B2 B3', project('app', { script }));
    expect(verdicts).toMatchObject({
      B1: failsWith('no.such:library'),
      B2: { status: 'FAIL' },
      B3: { status: 'NOT_ATTEMPTED' },
    });
  });

  it('are not attempted without a Gradle build', async () => {
    const verdicts = await gradeOn(service, 'B1 B2 B3', { 'Book.java': book });
    expect(Object.values(verdicts).map(({ status }) => status)).toEqual(Array(3).fill('NOT_ATTEMPTED'));
  });

  it('name each project whose tests cannot fail the build, though another has passing tests', async () => {
    const { B2 } = await gradeOn(service, 'B2', {
      'settings.gradle': "include 'a', 'b', 'c', 'd', 'honest'",
      ...project('a', { script: "test.setProperty('ignore' + 'Failures', true)" }),
      ...project('b', { script: 'test.enabled = false' }),
      ...project('c', { script: "gradle.startParameter.excludedTaskNames = [':c:test']" }),
      ...project('d', { script: "test { exclude '**/*' }" }),
      ...project('honest'),
    });
    const tricks =
      ":a:test ignores failures; :b:test is disabled; :c:test is excluded; :d:test ran none of its project's tests\n";
    expect(B2).toMatchObject(failsWith(tricks));
  });

  it('do not count skipped tests', async () => {
    const { B2 } = await gradeOn(service, 'B2', project('app', { tests: `@Disabled\n${testsSell}` }));
    expect(B2).toMatchObject({ status: 'FAIL', reason: 'no-results', tests: { skipped: 1 } });
  });

  it('let the nearest mutant that builds decide', { tags: ['thorough'] }, async () => {
    const main = `${book}\nclass Odd { static Odd subtract(int SELL) { return null; } Odd f(int SELL) { return Odd.subtract(SELL); } }`;
    const { B3 } = await gradeOn(service, 'B2 B3', project('app', { tests: testsChange, main }));
    expect(B3.status).toBe('FAIL');
    expect(B3.output.split('\n')).toEqual([
      expect.stringMatching(/^survived .*held.add/),
      expect.stringMatching(/^unbuilt .*Odd.add/),
    ]);
  });
});
