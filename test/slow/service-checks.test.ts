import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { unpackResult } from '../../activities/results/archive.ts';
import { noParts, partsOf, serviceOf } from '../support/engine-parts.ts';
import { docker } from '../support/engine-relay.ts';
import {
  checks,
  contract,
  dockerfile,
  healthcheck,
  nodeImage,
  notesTask,
  scenarioKeeping,
  web,
} from '../support/notes-stack.ts';
import { serviceForFile, until } from '../support/service.ts';

describe.runIf(docker)("a submission's stack", { timeout: 240_000 }, () => {
  const service = serviceForFile(docker?.env);

  const submit = async (changes: Parameters<typeof notesTask>[0] = {}) =>
    service.submit({ task: await service.task(...notesTask(changes)), agent: 'nothing' });

  /** Waits for the run, which must leave nothing on the engine. */
  async function graded(id: string) {
    const run = await service.ended(id, 200_000);
    expect(await partsOf(id)).toEqual(noParts);
    const verdicts = Object.fromEntries(
      (await service.events(id, 'check')).map((event) => [event.check.id, { ...event, ...event.check }]),
    );
    return { run, verdicts, statuses: run.checks.map(({ status }) => status) };
  }
  const grade = async (changes: Parameters<typeof notesTask>[0]) => graded(await submit(changes));
  const playing = (text: string, more = {}) => ({ id: text, kind: 'http', scenario: `${text}.mjs`, ...more });
  const scenarios = (...texts: string[]) =>
    Object.fromEntries(texts.map((text) => [`${text}.mjs`, scenarioKeeping(`'${text}'`)]));
  const hasLogged = async (id: string, text: string) =>
    String(await (await serviceOf(id, 'web'))?.logs({ stdout: true }).catch(() => '')).includes(text);

  test('an ordinary Compose file is built once, passes every check, and is graded again on the same inputs', async () => {
    const compose = `
version: "3.9"
name: notes
x-common: &common
  restart: unless-stopped
  logging: { driver: json-file, options: { max-size: 10m } }
  networks: [back]
services:
  store:
    <<: *common
    image: ${nodeImage}
    container_name: notes_store
    command: sh -c 'cp /init/seed.txt /data/ && exec node -e "require(\\"net\\").createServer().listen(5432)"'
    volumes: [data:/data, ./init:/init:ro]
    environment: [PORT=5432]
    ports: ["5432:5432"]
    healthcheck: ${JSON.stringify(healthcheck)}
  migrate:
    image: docker.io/library/${nodeImage}
    command: [bash, -c, ": </dev/tcp/notes_store/5432 && grep sown /data/seed.txt && grep sown /seed.txt"]
    volumes: [data:/data, ./init/seed.txt:/seed.txt]
    networks: [back]
    depends_on: { store: { condition: service_healthy } }
  main:
    <<: *common
    build: { context: .., dockerfile: deploy/main.Dockerfile, args: { STEP: built } }
    image: notes/main:dev
    read_only: true
    env_file: main.env
    environment: { PORT: 3000 }
    ports: ["127.0.0.1:\${PUBLIC_PORT}:3000"]
    mem_limit: 64g
    pids_limit: 100000
    healthcheck: ${JSON.stringify(healthcheck)}
    depends_on: { migrate: { condition: service_completed_successfully } }
  worker:
    <<: *common
    build: { context: .., dockerfile: deploy/main.Dockerfile, target: checked }
    ports: ["8081:8080"]
    depends_on: [main]
  debug:
    image: busybox
    profiles: [debug]
volumes: { data: }
networks: { back: { driver: bridge } }
`;
    const mainDockerfile = `# syntax=docker/dockerfile:1
ARG BASE=${nodeImage}
FROM \${BASE} AS build
ARG STEP
COPY . /source
RUN --mount=type=cache,target=/root/.cache test "$MIRROR" = near && test ! -e /source/dist && test ! -e /source/secret \\
  && mkdir /dist && cp /source/server.js /dist/ && echo "step $STEP"
FROM ${nodeImage} AS plain
COPY --from=build /dist /srv
USER nobody
CMD ["node", "/srv/server.js"]
FROM plain AS checked
HEALTHCHECK --interval=1s CMD true
FROM plain
`;
    const id = await submit({
      stack: { exclude: ['dist'], build_args: { MIRROR: 'near' }, memory_mb: 300 },
      checks: [
        checks.api,
        { ...checks.up, healthy: 3 },
        checks.ready,
        checks.keeps,
        { ...checks.up, id: 'four', healthy: 4 },
      ],
      workspace: {
        'compose.yaml': null,
        'deploy/docker-compose.yml': compose,
        'deploy/deeper/compose.yaml': 'not: used',
        'deploy/.env': 'PUBLIC_PORT=8080\nWHO=you\n',
        'deploy/main.env': 'GREETING=hello $WHO\n',
        'deploy/init/seed.txt': 'sown',
        'deploy/main.Dockerfile': mainDockerfile,
        '.dockerignore': 'secret',
        secret: '',
        'dist/old.js': '',
        // A step that the engine has cached prints nothing.
        uncached: crypto.randomUUID(),
      },
    });
    const main = await (await until(() => serviceOf(id, 'main'), 120_000)).inspect();
    expect(main.HostConfig).toMatchObject({ Memory: 300 * 2 ** 20, PidsLimit: 1024, Privileged: false });
    expect(main.HostConfig.PortBindings ?? {}).toEqual({});
    expect((await partsOf(id)).networks.map(({ Internal }) => Internal)).toEqual([true]);

    const { statuses, verdicts } = await graded(id);
    expect(statuses).toEqual(['PASS', 'PASS', 'PASS', 'PASS', 'FAIL']);
    expect(verdicts.four.detail).toBe('4 services started, with 3 healthy apart from databases; it needs 4');
    expect(verdicts.up.output).toMatch(/step built\n.*== Service main\nlistening/s);
    expect(verdicts.api.detail).toMatch(/^2 exchanges kept to/);
    const { exchanges } = verdicts.keeps;
    expect(exchanges[0]).toMatchObject({
      method: 'POST',
      path: '/notes',
      status: 201,
      response: expect.stringContaining('hello you'),
    });
    expect(await service.events(id, 'stack')).toMatchObject([{ seed: expect.stringMatching(/^[0-9a-f]{16}$/) }]);

    const exported = await unpackResult(await service.client.results.export(id));
    expect(String(exported.get('events.jsonl'))).toContain(JSON.stringify(exchanges[0].request));

    const again = await graded((await service.client.regrade(id)).id);
    expect(again.run.changedChecks).toEqual([]);
    expect(again.verdicts.keeps.exchanges[0].request).toBe(exchanges[0].request);
  });

  test('two stacks grade at once, on different inputs', async () => {
    const image = docker.env.PROCTOR_IMAGE;
    const changes = {
      stack: { images: [image], task_image_as: [] },
      workspace: { Dockerfile: dockerfile.replace(nodeImage, image) },
      checks: [playing('slow'), checks.keeps],
      tests: scenarios('slow'),
    };
    const ids = await Promise.all([submit(changes), submit(changes)]);
    await until(async () => (await Promise.all(ids.map((id) => serviceOf(id, 'web')))).every(Boolean), 120_000);

    const [one, other] = await Promise.all(ids.map(graded));
    expect([one.run.score.percent, other.run.score.percent]).toEqual([100, 100]);
    expect(one.verdicts.keeps.exchanges[0].request).not.toBe(other.verdicts.keeps.exchanges[0].request);
  });

  test('with no Compose file, nothing is attempted', async () => {
    const { run, statuses } = await grade({ workspace: { 'compose.yaml': null } });
    expect(statuses).toEqual(Array(4).fill('NOT_ATTEMPTED'));
    expect(run.score.percent).toBe(0);
  });

  test('a refusal names its cause, and comes before anything is built', async () => {
    const workspace = { Dockerfile: `${dockerfile}RUN sleep 600` };
    const { run, verdicts } = await grade({
      services: { a: web, b: { image: nodeImage, privileged: true } },
      workspace,
    });
    const detail = 'compose.yaml: "services.b.privileged" would reach the host; remove it';
    expect(run.checks).toMatchObject(Array(4).fill({ status: 'FAIL', detail }));
    expect(verdicts.up.output).toBe(detail);
  });

  test("a broken build fails, whatever it says about the engine's disk or a registry", async () => {
    const blame = 'dial tcp: i/o timeout, toomanyrequests, no space left on device';
    const services = { a: { build: { dockerfile: 'sound' } }, web };
    const id = await submit({
      services,
      workspace: { sound: dockerfile, Dockerfile: `${dockerfile}RUN echo "${blame}" | rev | rev; exit 1` },
    });
    const { run, statuses, verdicts } = await graded(id);
    expect(statuses).toEqual(Array(4).fill('FAIL'));
    expect(run).toMatchObject({ error: null, score: { percent: 0 } });
    expect(verdicts.keeps.detail).toMatch(/^service "web" could not be built: .*exit code: 1/);
    expect(verdicts.keeps.output).toContain(`\n${blame}`);
    expect(await service.events(id, 'stack')).toHaveLength(1);
  });

  test.each([
    [
      'a build that hangs',
      { stack: { build_timeout_sec: 3 }, workspace: { Dockerfile: `${dockerfile}RUN sleep 600` } },
      /limit of 3 s/,
    ],
    [
      'a Dockerfile that the engine cannot read',
      { workspace: { Dockerfile: `${dockerfile}EXPOSE "dial tcp"` } },
      /could not be built/,
    ],
    [
      'a command that is not there',
      { services: { web: { ...web, command: ['no space left on device'] } } },
      /could not be started/,
    ],
    ['a setting that the engine refuses', { services: { web: { ...web, mem_limit: '1k' } } }, /could not be created/],
  ])('%s is the fault of the submission', async (_, changes, detail) => {
    const { run } = await grade(changes);
    expect(run.checks).toMatchObject(Array(4).fill({ status: 'FAIL', detail: expect.stringMatching(detail) }));
  });

  test('bad services fail the check of their states, and no other', async () => {
    const running = (script: string, more = {}) => ({ image: nodeImage, command: ['sh', '-c', script], ...more });
    const services = {
      web,
      crashes: running('echo last words; exit 3'),
      loops: running('sleep 1; exit 1', { restart: 'always' }),
      sick: running('sleep 600', { healthcheck: { test: 'echo ailing; false', interval: '300ms' } }),
      waits: running('sleep 600', { depends_on: { crashes: { condition: 'service_completed_successfully' } } }),
    };
    const { statuses, verdicts } = await grade({ services, stack: { start_timeout_sec: 15 } });
    expect(statuses).toEqual(['FAIL', 'PASS', 'PASS', 'PASS']);
    expect(verdicts.up.detail).toBe(
      'service "crashes" exited with 3; service "loops" keeps restarting; service "sick" is unhealthy; and 1 more',
    );
    expect(verdicts.up.output).toMatch(/last words.*ailing/s);
  });

  test('no scenario is attempted on a stack that is not ready', async () => {
    const services = { web: { ...web, environment: { HEALTH: 503 } } };
    const { statuses, verdicts } = await grade({ services, stack: { start_timeout_sec: 10 } });
    expect(statuses).toEqual(['PASS', 'FAIL', 'NOT_ATTEMPTED', 'NOT_ATTEMPTED']);
    expect(verdicts.ready.detail).toBe('service "web" is not ready: GET /health answered 503');
  });

  test('a server that crashes, hangs or floods fails that scenario alone', async () => {
    const { statuses, verdicts } = await grade({
      checks: [playing('crash'), playing('hang', { timeout_sec: 3 }), playing('flood'), checks.keeps, checks.api],
      tests: scenarios('crash', 'hang', 'flood'),
    });
    expect(statuses).toEqual(['FAIL', 'FAIL', 'FAIL', 'PASS', 'FAIL']);
    expect(verdicts.crash.output).toContain('asked to keep crash');
    expect(verdicts.hang.detail).toBe('stopped at the limit of 3 s');
    expect(verdicts.flood.detail).toContain('over the limit');
    expect(verdicts.api.detail).toMatch(/^POST \/notes got no answer/);
  });

  test('with nothing recorded, an openapi check runs its own scenario', async () => {
    const own = { ...contract, paths: { '/notes': contract.paths['/notes'] } };
    const { verdicts } = await grade({
      checks: [{ ...checks.api, scenario: 'keeps.mjs' }],
      workspace: { 'openapi.json': null, 'api/openapi.yaml': stringify(own) },
    });
    expect(verdicts.api).toMatchObject({
      status: 'FAIL',
      detail: "the submission's own document does not declare 200 for GET /notes/{id}",
    });
    expect(verdicts.api.exchanges).toHaveLength(2);
  });

  test('a server that refuses everything does not pass an openapi check', async () => {
    const { statuses } = await grade({
      services: { web: { ...web, environment: { REFUSE: 1 }, healthcheck: { ...healthcheck, timeout: '4.03s' } } },
      checks: [checks.up, checks.keeps, { ...checks.api, scenario: 'keeps.mjs' }],
    });
    expect(statuses).toEqual(['PASS', 'FAIL', 'FAIL']);
  });

  test.each([
    ['a scenario that does not load', { tests: { 'keeps.mjs': 'export default (' } }, /tests\/keeps.mjs cannot be run/],
    [
      'an allowed image that cannot be had',
      { stack: { images: ['a..b'] }, services: { web: { image: 'a..b' } } },
      /a\.\.b/,
    ],
  ])('%s is not held against the submission', async (_, changes, message) => {
    const { run, statuses } = await grade({ ...changes, checks: [checks.keeps] });
    expect(statuses).toEqual(['INFRA']);
    expect(run.error.message).toMatch(message);
  });

  test.each([
    [
      'a missing scenario',
      { checks: [playing('absent')] },
      'tests/absent.mjs: this file is missing; check "absent" names it',
    ],
    [
      'a contract that is none',
      { tests: { 'contract.yaml': 'swagger: "2.0"' } },
      '"tests/contract.yaml" is not an OpenAPI 3 document',
    ],
  ])('a task with %s is refused at upload', async (_, changes, message) => {
    await expect(service.task(...notesTask(changes))).rejects.toThrow(message);
  });

  const withSlowSecondBuild = (seconds: number) => ({
    services: { a: { build: { dockerfile: 'sound' }, volumes: ['/data', './init:/init'] }, web },
    workspace: { sound: dockerfile, Dockerfile: `${dockerfile}RUN sleep ${seconds} # ${crypto.randomUUID()}` },
  });
  const hasAnImage = async (id: string) => (await partsOf(id)).images.length > 0;

  test('a cancel in the middle of a build leaves nothing', async () => {
    const id = await submit(withSlowSecondBuild(600));
    await until(() => hasAnImage(id), 120_000);
    expect(await service.cancel(id)).toMatchObject({ state: 'cancelled' });
    expect(await partsOf(id)).toEqual(noParts);
  });

  test('a cancel in the middle of a scenario leaves nothing', async () => {
    const id = await submit({ ...withSlowSecondBuild(0), checks: [playing('hang')], tests: scenarios('hang') });
    await until(() => hasLogged(id, 'asked to keep hang'), 120_000);
    expect(Object.values(await partsOf(id)).map((parts) => parts.length)).toEqual([3, 1, 1, 2]);
    expect(await service.cancel(id)).toMatchObject({ state: 'cancelled' });
    expect(await partsOf(id)).toEqual(noParts);
  });

  test('kills in a build, a start and a scenario change no verdict, repeat no request and leave nothing', async () => {
    const id = await submit({
      ...withSlowSecondBuild(4),
      checks: [checks.up, playing('slow'), checks.api],
      tests: scenarios('slow'),
    });
    let container = '';
    for (const moment of [() => hasAnImage(id), () => serviceOf(id, 'a'), () => hasLogged(id, 'asked to keep slow')]) {
      await until<unknown>(moment, 120_000);
      await service.kill();
      container = (await serviceOf(id, 'web'))?.id.slice(0, 12);
      await service.start();
    }
    const { statuses, verdicts } = await graded(id);
    expect(statuses).toEqual(['PASS', 'PASS', 'PASS']);
    expect(JSON.parse(verdicts.slow.exchanges[0].response)).toMatchObject({ id: 0, container });
  });

  test('a service that is removed from outside in a scenario is started again', async () => {
    const id = await submit({ checks: [playing('slow')], tests: scenarios('slow') });
    await until(() => hasLogged(id, 'asked to keep slow'), 120_000);
    await (await serviceOf(id, 'web')).remove({ force: true });
    expect((await graded(id)).statuses).toEqual(['PASS']);
  });
});
