// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose writes its variables this way.
import { networkInterfaces } from 'node:os';
import Docker from 'dockerode';
import { beforeAll, describe, expect, it } from 'vitest';
import type { SandboxSpec } from '../../activities/sandbox/backend.ts';
import type { Sandbox } from '../../activities/sandbox/sandbox.ts';
import { prepareStack } from '../../activities/sandbox/stack.ts';
import { parseCompose } from '../../core/compose/compose.ts';
import { InputError } from '../../core/errors.ts';
import { describeOn, run, shell, TestBed, treeOf } from '../activities/sandbox/test-bed.ts';

const shop = `
x-base: &base
  image: $IMAGE
  stop_grace_period: 0s
x-often: &often { interval: 100ms, retries: 300 }
services:
  main:
    depends_on: { web: { condition: service_healthy } }
    command: sh -c 'curl -s web:8000/seeded >/tmp/seen; sleep infinity'
    healthcheck: { <<: *often, test: test -s /tmp/seen }
    environment: [MODE=shop]
    working_dir: /srv/work
    hostname: desk
    mem_limit: 256m
    networks: [front]
    tmpfs: /scratch:size=1m
    volumes:
      - data:/data:ro
      - ./site:/site
      - \${HOST_VERIFIER_LOGS_PATH}:\${ENV_VERIFIER_LOGS_PATH}
  seed:
    <<: *base
    command: [sh, -c, 'sleep 0.3; echo "$$WORD $$SECRET" >/data/seeded']
    env_file: seed.env
    environment: { SECRET: }
    volumes: [data:/data]
  web:
    <<: *base
    command: python3 -m http.server 8000
    working_dir: /data
    user: nobody
    depends_on: { seed: { condition: service_completed_successfully } }
    healthcheck: { <<: *often, test: [CMD, curl, -fs, localhost:8000/seeded] }
    ports: ['8000:8000']
    networks: { front: { aliases: [shop.test] }, back: }
    volumes:
      - data:/data
      - ./site:/usr/games:ro
      - ./é b.txt:/etc/new/note:ro
      - \${HOST_AGENT_LOGS_PATH}:/out
  db:
    <<: *base
    command: python3 -m http.server 5432
    healthcheck: { <<: *often, test: curl -fs localhost:5432 }
    networks: [back]
  neighbour:
    <<: *base
    command: python3 -m http.server 9000
    healthcheck: { <<: *often, test: curl -fs localhost:9000 }
    network_mode: service:main
volumes: { data: }
networks: { front: , back: { internal: true } }
`;
const shopFiles = { 'seed.env': 'WORD="from a file"\r\n', 'site/index.html': 'page\n', 'é b.txt': 'note\n' };

describeOn(['docker'], (available) => {
  const bed = new TestBed(available);
  const { backend } = bed;
  const docker = new Docker();
  const host = new Map([
    ['IMAGE', available.env.PROCTOR_IMAGE],
    ['SECRET', 'hush'],
  ]);

  function prepare(yaml: string, files: Record<string, string> = {}, seconds = 50) {
    const compose = parseCompose(yaml, 'docker-compose.yaml');
    return prepareStack(backend, { compose, files: treeOf(files), lookup: (name) => host.get(name), seconds });
  }

  async function start(preparing: ReturnType<typeof prepare>, spec: Partial<SandboxSpec> = {}) {
    const { stack, main } = await preparing;
    return bed.create({
      stack,
      image: main.image?.id ?? null,
      env: main.env,
      workdir: main.workdir ?? '/app',
      ...spec,
    });
  }

  const inService = ({ spec }: Sandbox, service: string, command: string, user?: string) =>
    backend.runInService(spec.name, service, { command, user, seconds: 30 });

  async function partsOf(name: string) {
    const filters = { label: [`proctor.installation=${bed.installation}`, `proctor.sandbox=${name}`] };
    return {
      containers: await docker.listContainers({ all: true, filters }),
      networks: await docker.listNetworks({ filters }),
      volumes: (await docker.listVolumes({ filters })).Volumes ?? [],
    };
  }

  describe('two copies of one stack', () => {
    let one: Sandbox;
    let two: Sandbox;
    beforeAll(async () => {
      [one, two] = await Promise.all([
        start(prepare(shop, shopFiles)),
        start(prepare(shop, shopFiles), { network: true }),
      ]);
    });

    it('start in order, and reach their services by name with no way out', async () => {
      const command = `cat /tmp/seen; curl -s shop.test:8000/seeded; curl -so /dev/null localhost:9000`;
      expect(await shell(one, command)).toBe('from a file hush\nfrom a file hush\n');
      const { networks } = await partsOf(one.spec.name);
      expect(networks.map(({ Internal }) => Internal)).toEqual([true, true, true]);
      const hostAddresses = Object.values(networkInterfaces()).flatMap((each) => each?.map(({ address }) => address));
      for (const { IPAM } of networks) expect(hostAddresses).not.toContain(IPAM?.Config?.[0]?.Gateway);
    });

    it("apply the file's settings to main, and default limits to sidecars", async () => {
      expect(await shell(one, 'echo $MODE $PWD $HOSTNAME $(stat -fc %T /scratch)')).toBe('shop /srv/work desk tmpfs\n');
      const { containers } = await partsOf(one.spec.name);
      const settings = await Promise.all(containers.map(({ Id }) => docker.getContainer(Id).inspect()));
      expect(settings.map(({ HostConfig }) => (HostConfig.Memory ?? 0) / 2 ** 20).sort()).toEqual([
        256, 4096, 4096, 4096, 4096,
      ]);
      expect(containers.flatMap(({ Ports }) => Ports).filter(({ PublicPort }) => PublicPort)).toEqual([]);
      expect(settings.flatMap(({ Mounts }) => Mounts).filter(({ Type }) => Type !== 'volume')).toEqual([]);
    });

    it('share folders within a copy, and nothing between copies', async () => {
      await shell(one, 'echo edited >>/site/index.html');
      const look = 'ls /usr/games; cat /usr/games/* /etc/new/note';
      expect(await inService(one, 'web', look)).toEqual({ exitCode: 0, output: 'index.html\npage\nedited\nnote\n' });
      expect(await inService(two, 'web', look)).toEqual({ exitCode: 0, output: 'index.html\npage\nnote\n' });
      expect((await inService(one, 'web', 'touch /usr/games/x', 'root')).output).toContain('Read-only file system');
      expect((await run(one, 'touch /data/x')).exitCode).toBe(1);
      await inService(one, 'web', 'id -un >/out/who');
      expect(await shell(one, 'cat /logs/agent/who')).toBe('nobody\n');
    });

    it('keep a service on another network out of reach, by address too', async () => {
      const address = (await inService(two, 'web', 'getent hosts db')).output.split(' ')[0];
      const visit = `curl -so /dev/null -m 1 ${address}:5432`;
      expect((await inService(two, 'web', visit)).exitCode).toBe(0);
      expect((await run(two, visit)).exitCode).not.toBe(0);
    });

    it('switch the way out for every service that may have one', async () => {
      const gateway = `python3 -c "import socket; print(*[socket.inet_ntoa(bytes.fromhex(f[2])[::-1]) for f in map(str.split, open('/proc/net/route')) if f[1] == '0' * 8], end='')"`;
      const routes = async (sandbox: Sandbox) => {
        const outside = (await partsOf(sandbox.spec.name)).networks.find(({ Internal }) => !Internal);
        const results = await Promise.all(['main', 'web', 'db'].map((name) => inService(sandbox, name, gateway)));
        return results.map(({ output }) => Number(output === outside?.IPAM?.Config?.[0]?.Gateway));
      };
      expect(await routes(two)).toEqual([1, 1, 0]);
      for (const on of [true, true, false, false]) {
        await bed.newBackend().setNetwork(one.spec.name, on);
        expect(await routes(one)).toEqual(on ? [1, 1, 0] : [0, 0, 0]);
        expect(await shell(one, 'curl -s web:8000/seeded')).toBe('from a file hush\n');
      }
    });

    it('run commands in a service, and give its files once it is stopped', async () => {
      const { name } = one.spec;
      expect(await inService(one, 'web', 'id -un | tee /tmp/who; exit 3', 'root')).toEqual({
        exitCode: 3,
        output: 'root\n',
      });
      expect(await backend.runInService(name, 'web', { command: 'sleep 30', seconds: 0.1 })).toMatchObject({
        exitCode: null,
      });
      await expect(inService(one, 'wbe', 'true')).rejects.toThrow('has no service wbe');

      for (const service of ['main', 'web', 'web']) await backend.stopService(name, service);
      expect(await inService(one, 'web', 'true')).toEqual({ exitCode: null, output: 'service web is not running' });
      const read = (service: string, path: string) => backend.readTree(name, { service, path, maxBytes: 99 });
      expect(await read('web', '/tmp/who')).toEqual(treeOf({ 'tmp/who': 'root\n' }));
      expect(await read('main', '/data/seeded')).toEqual(treeOf({ 'data/seeded': 'from a file hush\n' }));
    });

    it('are listed and removed whole, even when no container is left', async () => {
      for (const { Id } of (await partsOf(one.spec.name)).containers)
        await docker.getContainer(Id).remove({ force: true });
      const names = [one.spec.name, two.spec.name].sort();
      expect((await backend.list()).map(({ name }) => name).sort()).toEqual(names);
      await Promise.all([...names, ...names].map((name) => bed.newBackend().remove(name)));
      for (const name of names) expect(await partsOf(name)).toEqual({ containers: [], networks: [], volumes: [] });
    });
  });

  it('builds services, and lets one use the image of another', async () => {
    const yaml = `services:
      main: { build: { context: '\${CONTEXT_DIR}', args: [SECRET] }, image: '\${MAIN_IMAGE_NAME}' }
      twin: { image: '\${MAIN_IMAGE_NAME}', command: sleep 99 }
      api: { build: { context: api, dockerfile: ../api.Dockerfile }, image: local/api }
      worker: { image: local/api, entrypoint: [], command: sleep 99 }`;
    const preparing = prepare(yaml, {
      Dockerfile: bed.recipe('ARG SECRET\nRUN echo $SECRET >/said'),
      'api.Dockerfile': bed.recipe('COPY said /\nENTRYPOINT ["sleep", "99"]'),
      'api/said': 'api\n',
    });
    for (const { imageId: id } of (await preparing).stack.services.values())
      if (id) bed.keep({ id, name: id, workdir: null });
    const sandbox = await start(preparing);
    const said = await Promise.all(
      ['main', 'twin', 'api', 'worker'].map((name) => inService(sandbox, name, 'cat /said')),
    );
    expect(said.map(({ output }) => output)).toEqual(['hush\n', 'hush\n', 'api\n', 'api\n']);
    await backend.remove(sandbox.spec.name);
  });

  const lingers = `command: sh -c 'echo last words; sleep 99'`;
  const sick = 'healthcheck: { test: "echo unwell; false", interval: 300ms, retries: 2 }';
  it.each([
    [`${lingers}, ${sick}`, 'service_healthy', /service db never became healthy.*unwell.*last words$/s],
    [
      `command: sh -c 'echo last words; exit 7', tty: true, ${sick}`,
      'service_healthy',
      /db exited with 7.*last words$/s,
    ],
    [`command: 'false', restart: always, ${sick}`, 'service_healthy', /service db never became healthy/],
    [`command: 'false'`, 'service_completed_successfully', /service db exited with 1/],
    [lingers, 'service_completed_successfully', /service db was not ready within the limit of 4 s.*last words$/s],
    [lingers, 'service_healthy', /service db .* has no healthcheck/],
    ['command: no-such-program', 'service_started', /service db.*no-such-program/],
    [`${lingers}, user: carol`, 'service_started', /service db.*carol/],
  ])('blames the file for { %s } awaited as %s', async (settings, condition, message) => {
    const yaml = `services: { main: { depends_on: { db: { condition: ${condition} } } }, db: { image: $IMAGE, ${settings} } }`;
    const seconds = message.source.includes('limit') ? 4 : 50;
    const failure = await start(prepare(yaml, {}, seconds), { name: 'failing' }).catch((error) => error);
    await backend.remove('failing');
    expect(failure.message).toMatch(message);
    expect(failure).toBeInstanceOf(InputError);
    expect(await backend.list()).toEqual([]);
  });

  it('goes on without a service that is not required', async () => {
    const yaml = `services:
      main: { depends_on: { db: { condition: service_completed_successfully, required: false } }, network_mode: none }
      db: { image: $IMAGE, command: 'false' }`;
    expect(await shell(await start(prepare(yaml), { network: true }), 'ls /sys/class/net | grep -c eth || true')).toBe(
      '0\n',
    );
  });
});
