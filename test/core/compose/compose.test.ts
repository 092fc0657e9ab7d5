// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose writes its variables this way.
import { describe, expect, it } from 'vitest';
import { composeSchema, parseCompose, resolveCompose, variablesOf, withHarbor } from '../../../core/compose/compose.ts';
import { InputError, TooLargeError } from '../../../core/errors.ts';

const parse = (text: string) => parseCompose(text, 'compose.yaml');
const withDb = (settings: string, rest = '') => `services: { db: { image: postgres, ${settings} } }\n${rest}`;
const resolve = (text: string, values: Record<string, string> = {}) =>
  resolveCompose(
    parse(text),
    withHarbor((name) => values[name], { cpus: 3, memoryMb: 512 }),
  ).services;

describe('a Compose file', () => {
  const file = `
version: "3.8"
x-unused: \${NOT_ASKED}
x-base: &base
  image: python:\${TAG:-3.12}
  x-note: anything
services:
  main:
    build: { context: "\${CONTEXT_DIR}", args: [PROXY] }
    image: \${MAIN_IMAGE_NAME}
    depends_on: [x-api]
    deploy: { resources: { limits: { cpus: "\${CPUS}", memory: "\${MEMORY}" } } }
  x-api:
    <<: *base
    privileged: false
    links: [store:db]
    environment: { x-kept: é, KEY: "\${KEY}", OTHER: "\${KEY:-}", MODE: 0755, ID: 12345678901234567890 }
    healthcheck: { test: curl localhost, interval: "\${EVERY}" }
    volumes: [/cache, { type: tmpfs, target: /t, tmpfs: { size: 1k, mode: 01777 } }, ./a/../b:/b:ro]
  store: *base
`;

  it('is the same after it is stored, and however it was saved', () => {
    const compose = parse(file);
    expect(composeSchema.parse(JSON.parse(JSON.stringify(compose)))).toEqual(compose);
    expect(parse(`\uFEFF${file.trim().replaceAll('\n', '\r\n')}\r\n\r\n`)).toEqual(compose);
    expect(compose.sidecars).toEqual(['store', 'x-api']);
  });

  it("asks for the variables that it uses, apart from Harbor's", () => {
    expect(variablesOf(parse(file))).toEqual([
      { name: 'EVERY', hasDefault: false },
      { name: 'KEY', hasDefault: false },
      { name: 'PROXY', hasDefault: true },
      { name: 'TAG', hasDefault: true },
    ]);
  });

  it('gives its services in an order that they can start in', () => {
    const services = resolve(file, { KEY: 'a: $b', EVERY: '2s', CPUS: '64' });
    expect([...services.keys()]).toEqual(['store', 'x-api', 'main']);
    expect(services.get('main')?.deploy?.resources?.limits).toEqual({ cpus: 3, memory: 2 ** 29 });
    expect(services.get('x-api')).toMatchObject({
      image: 'python:3.12',
      environment: Object.entries({
        'x-kept': 'é',
        KEY: 'a: $b',
        OTHER: 'a: $b',
        MODE: '493',
        ID: '12345678901234567890',
      }),
      healthcheck: { test: ['CMD-SHELL', 'curl localhost'], interval: 2000 },
      volumes: [
        { kind: 'volume', source: null, target: '/cache' },
        { kind: 'tmpfs', target: '/t', options: 'size=1024,mode=1777' },
        { kind: 'files', source: 'b', target: '/b', readOnly: true },
      ],
    });
  });

  it.each([
    ['volumes: ["./${X}:/data"]', '../..', "is the host's"],
    ['network_mode: "${X}"', 'host', 'must be none or service:NAME'],
    ['privileged: "${X:-false}"', 'true', 'would reach the host'],
    ['extra_hosts: ["h:${X}"]', 'host-gateway', 'which is the host'],
  ])('is checked again once %s has a value', (settings, X, message) => {
    expect(parse(withDb(settings)).sidecars).toEqual(['db']);
    expect(() => resolve(withDb(settings), { X })).toThrow(message);
  });
});

describe('what cannot be honoured', () => {
  it.each([
    [withDb('privileged: true'), '"services.db.privileged" would reach the host'],
    [withDb('cap_add: [NET_ADMIN]'), '"services.db.cap_add" would reach the host'],
    [withDb('devices: [/dev/fuse]'), '"services.db.devices" would reach the host'],
    [withDb('pid: host, ipc: host'), /db.pid" would reach.*\n.*db.ipc" would reach/],
    [withDb('network_mode: host'), '"services.db.network_mode" must be none or service:NAME'],
    [withDb('security_opt: [seccomp:unconfined]'), '"services.db.security_opt[0]" must be no-new-privileges'],
    [withDb('volumes: [/var/run/docker.sock:/d.sock]'), '"services.db.volumes[0]" is the Docker socket'],
    [withDb('volumes: [/etc:/host]'), `is the host's "/etc"`],
    [withDb('volumes: [~/.ssh:/keys]'), `is the host's "~/.ssh"`],
    [withDb('volumes: [../tests:/tests]'), `is the host's "../tests"`],
    [withDb('volumes: [{ type: bind, source: /, target: /host }]'), `is the host's "/"`],
    [withDb('volumes: ["${PWD}/a:/a"]'), 'is a path from a variable'],
    [withDb('volumes: [./a:/a:rshared]'), 'has the option "rshared"'],
    [withDb('volumes: [./a:a]'), 'must be SOURCE:/absolute/target'],
    [withDb('tmpfs: /a:bind'), 'has the option "bind"'],
    [withDb('build: ../other'), '"services.db.build.context" must be a path inside'],
    [withDb('build: https://example.com/a.git'), '"services.db.build.context" must be a path inside'],
    [withDb('build: { dockerfile: ../Dockerfile }'), '"services.db.build.dockerfile" must be a path inside'],
    [withDb('build: { network: host }'), 'unknown key "network"'],
    [withDb('env_file: /etc/environment'), '"services.db.env_file[0].path" must be a path inside'],
    [withDb('extends: base'), '"services.db.extends" is not supported'],
    [withDb('deploy: { replicas: 2 }'), '"services.db.deploy.replicas" must be 1'],
    [withDb('', 'networks: { n: { external: true } }'), '"networks.n.external" would reach outside'],
    [withDb('', 'networks: { n: { driver: macvlan } }'), '"networks.n.driver" must be bridge'],
    [withDb('', 'volumes: { v: { external: true } }'), '"volumes.v.external" would reach outside'],
    [withDb('', 'volumes: { v: { driver_opts: { device: / } } }'), '"volumes.v.driver_opts" would reach the host'],
    [withDb('', 'include: [other.yaml]'), '"include" is not supported'],
    [withDb('enviroment: {}'), 'unknown key "enviroment"; did you mean "environment"?'],
    [withDb('command: a && b'), 'has a shell operator'],
    [withDb('command: a "b'), 'has a quote that is never closed'],
    [withDb('healthcheck: { interval: 5 }'), 'must be a duration'],
    [withDb('depends_on: [mian]'), `names "mian", which is not among the file's services; did you mean "main"?`],
    [withDb('depends_on: [constructor]'), 'names "constructor"'],
    [withDb('volumes: [data:/data]'), `names "data", which is not among the file's volumes`],
    [withDb('networks: [back]'), `names "back", which is not among the file's networks`],
    ['services: { main: { links: [db] }, db: { image: a, depends_on: [main] } }', 'db → main → db'],
    ['services: { db: }', '"services.db" has neither an image nor a build'],
    ['services: { main: { read_only: true } }', 'the sandbox must be writable'],
    ['services: { main: { ports: !reset [] } }', 'not valid YAML: Unresolved tag: !reset'],
    ['services: &a { main: *a }', 'not valid YAML'],
    ['services:\n  a: {}\n  a: {}', 'not valid YAML: Map keys must be unique at line 3'],
    ['', 'it must be a mapping'],
  ])('is refused by name: %s', (text, message) => {
    expect(() => parse(text)).toThrow(InputError);
    expect(() => parse(text)).toThrow(message);
  });

  it('includes a file that is too large once its anchors are expanded', () => {
    expect(() => parse(`x-a: &a ${'a'.repeat(10_000)}\nx-b: [${'*a,'.repeat(30)}]`)).toThrow(TooLargeError);
  });
});
