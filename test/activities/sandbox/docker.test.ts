import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Docker from 'dockerode';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Backend } from '../../../activities/sandbox/backend.ts';
import { type DockerOptions, dockerBackend, probeDocker } from '../../../activities/sandbox/docker.ts';
import { Sandbox, SandboxBrokenError, SandboxLostError } from '../../../activities/sandbox/sandbox.ts';
import { InputError, UnavailableError } from '../../../core/errors.ts';
import { imagesFolder } from '../../support/backends.ts';
import { Scene } from '../snapshots/snapshot-bed.ts';
import { describeOn, run, shell, specWith, TestBed, treeOf } from './test-bed.ts';

function backendWith(options: Partial<DockerOptions>): Backend {
  return dockerBackend({ installation: 'test', worker: 'test', defaultImage: null, imagesFolder, ...options });
}

describe('an engine that misbehaves', () => {
  async function mockEngine(listener: RequestListener): Promise<Docker.DockerOptions> {
    const folder = mkdtempSync(join(tmpdir(), 'proctor-engine-'));
    const socketPath = join(folder, 'engine.sock');
    const server = createServer(listener).listen(socketPath);
    server.on('upgrade', (_, session) => {
      session.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n');
      onTestFinished(() => void session.destroy());
      session.on('error', () => {});
    });
    await once(server, 'listening');
    onTestFinished(() => {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    });
    return { socketPath, host: undefined, protocol: 'http' };
  }

  it('is unavailable for every call that it never answers, and no sandbox is blamed', async () => {
    const docker = await mockEngine(() => {});
    const backend = backendWith({ docker, deadlineMs: 50 });
    const calls = [
      ...[backend.remove('a'), backend.isAlive('a'), backend.list(), backend.enforcesLimits()],
      ...[backend.prepareImage('any'), backend.create(specWith({ image: 'any' }))],
      run(Sandbox.attach(backend, specWith()), 'true'),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(UnavailableError)));
    expect(await probeDocker(docker, 50)).toMatch(/^Docker could not be reached: the engine took more than/);
  });

  it('is asked for an image once by many callers, and again after a pull that failed midway', async () => {
    let pulls = 0;
    const docker = await mockEngine((request, response) => {
      if (request.method === 'POST') response.end(`${JSON.stringify(++pulls === 1 ? { error: 'cut off' } : {})}\n`);
      else if (pulls < 2) response.writeHead(404).end('{}');
      else response.end(JSON.stringify({ Id: 'sha256:1', Config: { WorkingDir: '/src' } }));
    });
    const backend = backendWith({ docker });
    await expect(backend.prepareImage('some:tag')).rejects.toThrow('could not pull the image some:tag: cut off');
    const images = await Promise.all([1, 2, 3].map(() => backend.prepareImage('some:tag')));
    expect(images).toEqual(Array(3).fill({ id: 'sha256:1', name: 'some:tag', workdir: '/src' }));
    expect(pulls).toBe(2);
  });

  it.each([
    ['write /var/lib/docker/tmp: no space left on device', UnavailableError, /disk is full.*proctor prune/],
    [
      'failed to do request: dial tcp: lookup registry.test: no such host',
      UnavailableError,
      /a registry cannot be reached/,
    ],
    ['unexpected status code: 429 Too Many Requests', UnavailableError, /a registry cannot be reached/],
    ['failed to load cache key: pull access denied', InputError, /could not be built.*pull access denied/],
  ])('says whose fault a build is that ends in "%s"', async (error, kind, message) => {
    const docker = await mockEngine((request, response) => {
      if (request.method === 'GET') response.writeHead(404).end('{}');
      else request.resume().on('end', () => response.end(`${JSON.stringify({ error })}\n`));
    });
    const building = backendWith({ docker }).buildImage({ context: treeOf({ Dockerfile: 'FROM any' }), seconds: 50 });
    await expect(building).rejects.toThrow(kind);
    await expect(building).rejects.toThrow(message);
  });

  it('makes an unknown or malformed image name bad input', async () => {
    const backend = backendWith({ docker: await mockEngine((_, response) => response.writeHead(404).end('{}')) });
    await expect(backend.prepareImage('no-such')).rejects.toThrow(InputError);
    await expect(backend.prepareImage('two words')).rejects.toThrow("not an image's name");
  });
});

describeOn(['docker'], (available) => {
  const bed = new TestBed(available);
  const docker = new Docker();
  const baseImage = available.env.PROCTOR_IMAGE;
  const containerOf = ({ spec }: Sandbox): Docker.Container =>
    docker.getContainer(`proctor-${bed.installation}-${spec.name}`);

  async function build(options: Partial<DockerOptions>): Promise<string> {
    const { id = '', name = '' } = (await backendWith(options).prepareImage(null)) ?? {};
    onTestFinished(() => docker.getImage(name).remove({ force: true }));
    return id;
  }

  function folderWithRecipe(instructions: string): string {
    const folder = mkdtempSync(join(bed.folder, 'images-'));
    mkdirSync(join(folder, 'default'));
    writeFileSync(join(folder, 'default/Dockerfile'), `FROM ${baseImage}\n${instructions}`);
    return folder;
  }

  it('builds the default image, with the tools that the bundled tasks use', async () => {
    const sandbox = await bed.create({ image: await build({ baseImage }) });
    expect(await shell(sandbox, 'node -v; git --version; python -m pytest --version 2>&1')).toMatch(/^v.*git.*pytest/s);
    await bed.backend.remove(sandbox.spec.name);
  });

  it('announces a build, and not an image that is already there', async () => {
    const lines: string[] = [];
    const options = {
      imagesFolder: folderWithRecipe(`LABEL test=${bed.installation}`),
      progress: (line: string) => lines.push(line),
    };
    await build(options);
    await backendWith(options).prepareImage(null);
    expect(lines).toEqual([expect.stringMatching(/build the image proctor-sandbox:.*minutes/)]);
  });

  it('reports a build that fails', async () => {
    await expect(build({ imagesFolder: folderWithRecipe('RUN false') })).rejects.toThrow('non-zero code: 1');
  });

  it.each([
    ['sh', /"sh": executable file not found/],
    ['tar', /its image has no tar command/],
  ])('says so when an image has no %s', async (tool, message) => {
    const image = await build({ imagesFolder: folderWithRecipe(`RUN rm /bin/${tool}`) });
    const failure = await bed.create({ name: 'toolless', image }).catch((error) => error);
    await bed.backend.remove('toolless');
    expect(failure).toBeInstanceOf(SandboxBrokenError);
    expect(failure.message).toMatch(message);
  });

  it('gives a non-root image its folders and files, and ignores its entrypoint', async () => {
    const recipe = 'RUN mkdir /app && echo image >/app/old\nUSER 1234\nENTRYPOINT ["false"]\nCMD ["x"]';
    const image = await build({ imagesFolder: folderWithRecipe(recipe) });
    const sandbox = await bed.create({ image, folders: ['/logs/verifier'] });
    await sandbox.upload('/app', [{ kind: 'file', path: 'src/new', mode: 0o644, content: Buffer.from('upload\n') }]);
    expect(await shell(sandbox, 'id -u | tee -a old src/new >/logs/verifier/id; cat old src/new')).toBe(
      'image\n1234\nupload\n1234\n',
    );

    const scene = await Scene.open(bed, sandbox);
    await scene.workspace.restore(await scene.turn('mkdir a; echo locked >a/b; chmod 0 a/b a'));
    expect(await scene.shell('stat -c %a a; chmod 700 a; chmod 600 a/b; cat a/b')).toBe('0\nlocked\n');
    await bed.backend.remove(sandbox.spec.name);
  });

  it('makes no network for a sandbox, and applies its limits', async () => {
    const { HostConfig } = await containerOf(await bed.create({ cpus: 0.5, memoryMb: 128 })).inspect();
    expect(HostConfig).toMatchObject({ NetworkMode: 'none', CpuQuota: 50_000, Memory: 128 * 1024 * 1024 });
  });

  it('loses a sandbox that was stopped, but only waits for one that is paused', async () => {
    const sandbox = await bed.create();
    await containerOf(sandbox).pause();
    await expect(run(bed.reattach(sandbox), 'true')).rejects.toThrow(UnavailableError);
    await containerOf(sandbox).unpause();
    await containerOf(sandbox).kill();
    await expect(run(sandbox, 'true')).rejects.toThrow(SandboxLostError);
    expect(await bed.backend.list()).toContainEqual({ name: sandbox.spec.name, runId: 'run-1' });
  });

  it("gives exact results when the engine's frames arrive a byte at a time", async () => {
    const { spec } = await bed.create();
    const trickling: Backend = Object.assign(Object.create(null), {
      connect: async (name: string) => {
        const shell = await bed.backend.connect(name);
        const socket = shell.stdin;
        const [demultiplex] = socket.listeners('data');
        socket.removeAllListeners('data').on('data', (chunk: Buffer) => {
          for (const byte of chunk) demultiplex?.(Buffer.of(byte));
        });
        return shell;
      },
    });
    const sandbox = Sandbox.attach(trickling, spec);
    const stdin = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    expect(await run(sandbox, 'cat >&2; exit 3', { stdin })).toMatchObject({ exitCode: 3, head: stdin });
    sandbox.detach();
  });
});
