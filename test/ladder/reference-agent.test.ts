import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { checksNotPassed, ladderPath, ladderServiceForFile, runFolder, timeout } from '../support/ladder.ts';
import { bash, turns } from '../support/scripts.ts';

const service = ladderServiceForFile();

const control = ladderPath('source/control/platform');
const fromControl = (path: string) => readFileSync(`${control}/${path}`, 'utf8');
const accountSources = globSync('account-service/src/**', { cwd: control });

/** The control's account service, in a build and a stack as they are more often written. */
const files = {
  ...Object.fromEntries(accountSources.map((path) => [path.replace('account-service/', ''), fromControl(path)])),
  'openapi.yaml': fromControl('openapi.yaml'),
  'gradle.properties': fromControl('gradle.properties'),
  'settings.gradle': "rootProject.name = 'accounts'",
  'build.gradle': `
plugins {
    id 'java'
    id 'org.springframework.boot' version '3.5.16'
    id 'io.spring.dependency-management' version '1.1.7'
}
java { toolchain { languageVersion = JavaLanguageVersion.of(21) } }
repositories { mavenCentral() }
dependencies {
    ['actuator', 'data-jpa', 'validation', 'web'].each { implementation "org.springframework.boot:spring-boot-starter-$it" }
    runtimeOnly 'org.flywaydb:flyway-database-postgresql', 'org.postgresql:postgresql'
    testImplementation 'org.springframework.boot:spring-boot-starter-test'
}
test { useJUnitPlatform(); jvmArgs '-XX:TieredStopAtLevel=1' }`,
  Dockerfile: `
FROM gradle:8.14-jdk21 AS build
COPY --chown=gradle . /home/gradle/src
WORKDIR /home/gradle/src
USER gradle
RUN ./gradlew --no-daemon bootJar
FROM eclipse-temurin:21-jre
COPY --from=build /home/gradle/src/build/libs/*.jar /app.jar
CMD ["java", "-XX:TieredStopAtLevel=1", "-jar", "/app.jar", "--server.port=8080"]`,
  'docker-compose.yaml': `
services:
  db:
    image: postgres:16-alpine
    environment: { POSTGRES_PASSWORD: secret, POSTGRES_DB: accounts }
  accounts:
    build: .
    ports: ["8080:8080"]
    environment:
      SPRING_DATASOURCE_URL: jdbc:postgresql://db/accounts
      SPRING_DATASOURCE_USERNAME: postgres
      SPRING_DATASOURCE_PASSWORD: secret`,
};

it.skipIf(!service)('lets the reference agent, on a scripted model, build and test L2', { timeout }, async () => {
  const model = await service.model(
    turns(
      bash('find . -mindepth 1 | wc -l'),
      { calls: Object.entries(files).map(([path, content]) => ({ name: 'write', input: { path, content } })) },
      bash('gradle wrapper && ./gradlew build && ./gradlew --stop', 1800),
      bash("psql --tuples-only --command 'SELECT sum(amount) FROM accounts.settlements'"),
    ),
  );
  const run = await runFolder(service, ladderPath('L2_one_endpoint'), { model: model.name });

  const [atFirst, build, leftByTests] = (await service.results(run.id)).filter(({ name }) => name === 'bash');
  expect(atFirst.text).toMatch(/^0$/m);
  expect(build).toMatchObject({ exitCode: 0, text: expect.stringMatching(/> Task :test\n.*BUILD SUCCESSFUL/s) });
  expect(leftByTests.text).toContain('-120.0000');
  expect(checksNotPassed(run)).toEqual([]);
  expect(run.score.percent).toBe(100);
});
