// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Compose's and Docker's variables
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { planStack, type StackPlan } from '../../../activities/inspection/plan-stack.ts';
import { stackTable } from '../../../core/checks/stack.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { addressOf } from '../../../core/stack/address.ts';
import { composeFileAmong } from '../../../core/stack/submitted-project.ts';

const rules = stackTable.parse({
  images: ['postgres:16', 'jre:21'],
  task_image_as: ['node:22'],
  exclude: ['build', 'target', '*.jar'],
  keep: ['wrapper.jar'],
  build_args: { MIRROR: 'near' },
});

function plan(compose: object, files: Record<string, string> = {}, more: TreeEntry[] = []): StackPlan {
  const all = { 'compose.yaml': stringify(compose), Dockerfile: 'FROM node:22', ...files };
  const entries = Object.entries(all).map(
    ([path, text]): TreeEntry => ({ kind: 'file', path, mode: 0o644, content: Buffer.from(text) }),
  );
  const planned = planStack([...entries, ...more], 'compose.yaml', rules);
  if (typeof planned === 'string') throw new Error(planned);
  return planned;
}
const ofService = (settings: object, rest = {}) => ({ services: { web: { image: 'node:22', ...settings } }, ...rest });
const build = (Dockerfile: string, files = {}, settings = {}) =>
  plan({ services: { web: { build: { context: '.', ...settings } } } }, { Dockerfile, ...files }).services.get('web');
const numbered = (count: number, value: unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, value]));

test('the stack is the shallowest Compose file, and among those the one that Compose prefers', () => {
  expect(composeFileAmong(['a/compose.yaml', 'docker-compose.yml', 'compose.json'])).toBe('docker-compose.yml');
  expect(composeFileAmong(['docker-compose.yml', 'compose.yaml'])).toBe('compose.yaml');
  expect(composeFileAmong(['compose.override.yaml'])).toBeUndefined();
});

describe('a Compose file', () => {
  test.each([
    [{ privileged: true }, '"services.web.privileged" would reach the host'],
    [{ privileged: '${UNSET:-true}' }, '"services.web.privileged" would reach the host'],
    [{ cap_add: ['SYS_ADMIN'] }, 'cap_add'],
    [{ devices: ['/dev/fuse'] }, 'devices'],
    [{ pid: 'host' }, '"services.web.pid"'],
    [{ network_mode: 'host' }, "would reach the host's networks"],
    [{ security_opt: ['seccomp=unconfined'] }, 'would loosen the sandbox'],
    [{ volumes: ['/var/run/docker.sock:/var/run/docker.sock'] }, 'is the Docker socket'],
    [{ volumes: ['/etc:/host'] }, `the host's "/etc"`],
    [{ volumes: ['~/.ssh:/keys'] }, `the host's "~/.ssh"`],
    [{ volumes: ['./a/../..:/up'] }, "the host's"],
    [{ volumes: [{ type: 'bind', source: '../up', target: '/up' }] }, "the host's"],
    [{ volumes: ['/.harbor/logs/verifier:/logs'] }, 'has a path of the host'],
    [{ volumes: ['./build/libs:/app'] }, 'it mounts the host-built artifact "build/libs"'],
    [{ env_file: '../.env' }, 'must be a path inside'],
    [{ environment: { KEY: '$API_KEY' } }, 'the variable API_KEY would come from the host'],
    [{ image: 'proctor-build:1234' }, 'the image "proctor-build:1234" is not allowed; the task allows postgres:16'],
    [{ image: 'node' }, 'the image "node" is not allowed'],
    [{ build: 'https://example.invalid/app.git' }, 'must be a path inside'],
    [{ build: '/srv' }, 'must be a path inside'],
    [{ build: { dockerfile: '../Dockerfile' } }, 'must be a path inside'],
    [{ build: { network: 'host' } }, 'network'],
    [{ build: { additional_contexts: { more: '/' } } }, 'additional_contexts'],
    [{ build: { args: { BUILDKIT_SYNTAX: 'other' } } }, 'BUILDKIT_SYNTAX would run an image'],
    [{ build: 'absent' }, 'there is no file "absent/Dockerfile"'],
    [{ volumes: Object.keys(numbered(65, 0)).map((name) => `/${name}`) }, 'it has 65 mounts'],
  ])('with %j is refused', (settings, cause) => {
    expect(() => plan(ofService(settings))).toThrow(cause);
  });

  test.each([
    ['an external volume', ofService({}, { volumes: { data: { external: true } } }), 'would reach outside'],
    ['an external network', ofService({}, { networks: { lan: { external: true } } }), 'would reach outside'],
    [
      'a volume that is a bind mount',
      ofService({}, { volumes: { data: { driver_opts: { o: 'bind' } } } }),
      'would reach the host',
    ],
    [
      'too many networks',
      ofService({ networks: numbered(5, null) }, { networks: numbered(5, null) }),
      'it has 5 networks',
    ],
    ['too many services', { services: numbered(17, { image: 'node:22' }) }, 'it has 17 services'],
    ['no service', { services: {} }, 'it has no service to start'],
    ['a main with no image', { services: { main: {} } }, 'has neither an image nor a build'],
  ])('with %s is refused', (_, compose, cause) => {
    expect(() => plan(compose)).toThrow(cause);
  });

  test('is judged with the values of its .env', () => {
    expect(() => plan(ofService({ volumes: ['${WHERE}:/data'] }), { '.env': 'WHERE=/etc' })).toThrow(
      `the host's "/etc"`,
    );
  });

  test('cannot mount through a link', () => {
    const link = { kind: 'link', path: 'data', target: '/etc' } as const;
    expect(() => plan(ofService({ volumes: ['./data:/data'] }), {}, [link])).toThrow('through a link');
  });

  test("passes on none of the worker's variables", () => {
    const { env } = plan(ofService({ environment: ['PATH', 'OWN', 'HOME=${HOME:-none}'] }), {
      '.env': 'OWN=1',
    }).services.get('web');
    expect(env).toEqual({ OWN: '1', HOME: 'none' });
  });

  test('may run an image that another of its services builds', () => {
    const { services } = plan({ services: { web: { build: '.', image: 'mine' }, worker: { image: 'mine' } } });
    expect(services.get('worker').origin).toEqual(services.get('web').origin);
  });

  test('has its databases told by their images, and not by their names', () => {
    const { services } = plan(
      {
        services: {
          feedback_db: { build: '.' },
          store: { image: 'postgres:16' },
          seeded: { build: { dockerfile: 'seeded' } },
        },
      },
      { seeded: 'FROM postgres:16 AS base\nFROM node:22\nFROM base' },
    );
    expect([...services].filter(([, { isDatabase }]) => isDatabase).map(([name]) => name)).toEqual(['seeded', 'store']);
  });

  test.each([
    [
      { a: { ports: ['8081:8080'] }, b: { ports: ['8080:3000'] } },
      { service: 'b', port: 3000 },
    ],
    [{ a: { ports: ['[::1]:8079-8081:79-81/tcp'] } }, { service: 'a', port: 80 }],
    [
      { a: { ports: [{ published: '8080', target: 80 }] }, b: { expose: [8080] } },
      { service: 'a', port: 80 },
    ],
    [
      { a: { ports: [8080] }, b: { ports: ['8080:8080/udp'] } },
      { service: 'a', port: 8080 },
    ],
    [
      { a: { expose: ['8080'] }, b: { expose: [8080] } },
      'services "a" and "b" all declare port 8080; publish it from one',
    ],
    [{ a: { ports: ['80:80'] } }, 'no service declares port 8080 in "ports" or "expose"'],
  ])('with the ports %j is called at %j', (declared, address) => {
    const services = Object.fromEntries(
      Object.entries(declared).map(([name, ports]) => [name, { image: 'node:22', ...ports }]),
    );
    expect(addressOf(plan({ services }), 8080)).toEqual(address);
  });
});

describe('a Dockerfile', () => {
  test.each([
    ['FROM other', 'the image "other" is not allowed'],
    ['ARG BASE=other\nFROM $BASE', 'the image "other" is not allowed'],
    ['FROM node:22\nCOPY --from=other /a /a', 'the image "other" is not allowed'],
    ['FROM node:22\nRUN --mount=from=other,target=/a true', 'the image "other" is not allowed'],
    ['FROM node:22\nRUN --mount=type=bind,"from=other",target=/a true', /"other" is not allowed|would reach outside/],
    ['FROM node:22 AS a\nONBUILD COPY --from=other /a /a\nFROM a', 'the image "other" is not allowed'],
    ['FROM ${BUILDOS:+other}', 'chooses a stage by a variable'],
    ['FROM node:22\nRUN true <<CMD\nFROM other\nCMD', 'could be read as instructions'],
    ['FROM node:22\nRUN true <<EOF\nCOPY --from=other /a /a\nRUN true \\\nEOF', 'could be read as instructions'],
    ['FROM node:22\nRUN true <<EOF\nCOPY --from=other /a /a', 'could be read as instructions'],
    ['FROM node:22\nRUN echo "a <<EOF b"\nCOPY --from=other /a /a\nEOF', 'may or may not start a heredoc'],
    ['FROM node:22\nRUN cat 3<<CMD\nFROM node:22 AS other\nCMD\nCOPY --from=other /a /a', 'may or may not start'],
    ['FROM node:22\nRUN a \\\n\f\nFROM node:22 AS other\nCOPY --from=other /a /a', '"other" is not allowed'],
    ['FROM node:22\nCOPY \f--from=other /a /a', 'the image "other" is not allowed'],
    ['FROM node:22\nCOPY \u00a0--from=other /a /a', 'is unclear'],
    ['FROM node:22\nCOPY --exclude="a b" --from=other /a /a', 'is unclear'],
    ['FROM node:22\nCOPY --exclude=a\\ b --from=other /a /a', 'is unclear'],
    ['FROM node:22\nCOPY --exclude=à--from=other /a /a', 'is unclear'],
    ['FROM node:22\nADD https://example.invalid/a\f/a', 'could fetch'],
    ['FROM node:22\nADD ["https://example.invalid/a","/a"]x', 'could fetch'],
    ['# syntax=other/front-end\nFROM node:22', 'its "syntax" line would run the image "other/front-end"'],
    ['FROM node:22\nADD https://example.invalid/a /a', 'line 2: ADD "https://example.invalid/a" could fetch'],
    ['FROM node:22\nARG URL\nADD ["$URL", "/a"]', 'could fetch'],
    ['FROM node:22\nRUN --network=host true', '"--network=host" would reach outside'],
    ['FROM node:22\nRUN --security=insecure true', 'would reach outside'],
    ['FROM node:22\nRUN --mount=type=ssh true', 'would reach outside'],
    ['FROM node:22\nRUN --mount=TYPE=cache,target=/a true', 'would reach outside'],
    ['FROM jre:21\nCOPY app.jar /', 'Dockerfile: line 2: COPY takes the host-built artifact "app.jar"'],
    ['FROM jre:21\nCOPY --chown=1 \\\n ./api/build/libs/*.jar /', 'host-built artifact "./api/build/libs/*.jar"'],
    ['FROM jre:21\nADD ["target/", "/app"]', 'ADD takes the host-built artifact "target/"'],
    ['FROM jre:21\nARG JAR=target/app.jar\ncopy ${JAR} /', 'host-built artifact "target/app.jar"'],
  ])('%j is refused', (text, cause) => {
    expect(() => build(text)).toThrow(cause);
  });

  test.each([
    'FROM node:22 AS build\nCOPY build.gradle* ./\nFROM jre:21\nCOPY --from=build /app/build/libs/*.jar /app.jar',
    'FROM --platform=$BUILDPLATFORM node:22\nCOPY tools/*.jar tools/wrapper.jar /tools/',
    'FROM node:22\nRUN --mount=type=bind,source=a,target=$HOME/a,rw --network=none true\nADD a.tar /',
    'FROM node:22\nRUN <<EOF\nfrom x import y\nEOF\nCOPY <<EOF /a\nb\nEOF',
    'FROM node:22\nRUN mkdir "$HOME/a" && \\\n  cat >a << \'EOF\'\n# kept\nb c\nEOF\nCOPY <<-A <<B /\n\ta\n\tA\nB',
    'FROM node:22\n# syntax = as below\nCOPY --chown="node:node" é /\nRUN cat <<< "a" \\\n  # why\n\n  && true',
    'FROM node:22\nRUN echo $((1<<4))\nHEALTHCHECK --interval=5s \\\n  CMD true',
  ])('%j is accepted', (text) => {
    expect(build(text, { 'tools/wrapper.jar': '' }).images).toContain('node:22');
  });

  test("loses the standard front end and its cache mounts, and gains the task's arguments", () => {
    const text =
      '\uFEFF# syntax=docker/dockerfile:1.7\r\nFROM node:22\r\nRUN --mount=type=cache,target=/a \\\r\n make\r\n';
    expect(build(text).origin).toMatchObject({
      dockerfile: '\nFROM node:22\nARG MIRROR\nRUN   make\n\n',
      args: { MIRROR: 'near' },
    });
  });

  test.each(['#\u0085syntax=other', '# syntax--mount=type=cache =other', '\uFEFF\uFEFF# check=a\n# escape=`'])(
    'has no directive left of %j',
    (lines) => {
      expect(build(`${lines}\nFROM node:22`).origin.dockerfile.trim()).toBe('FROM node:22');
    },
  );

  test('is sent what its .dockerignore lets through', () => {
    const files = { 'api/Dockerfile': 'FROM node:22', 'api/.dockerignore': '*.md', 'api/a.md': '', 'api/a.js': '' };
    expect(build('', files, { context: 'api' }).origin).toMatchObject({ folder: 'api', paths: ['Dockerfile', 'a.js'] });
  });
});
