import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Docker from 'dockerode';
import { afterAll, describe, expect, it } from 'vitest';
import type { Backend, Image, SandboxSpec } from '../../../activities/sandbox/backend.ts';
import { bubblewrapBackend } from '../../../activities/sandbox/bubblewrap.ts';
import { dockerBackend } from '../../../activities/sandbox/docker.ts';
import { type Job, type JobResult, outputText, Sandbox } from '../../../activities/sandbox/sandbox.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { type AvailableBackend, availableBackends, imagesFolder } from '../../support/backends.ts';

const backends = await availableBackends();

/** Declares a suite for each of these backends, which shows as skipped where this machine lacks one. */
export function describeOn(
  names: readonly AvailableBackend['name'][],
  suite: (backend: AvailableBackend) => void,
): void {
  for (const name of names) {
    const backend = backends.find((each) => each.name === name);
    if (backend) describe(`on ${name}`, () => suite(backend));
    else it.skip(`on ${name}`);
  }
}

/** An installation of its own on one backend. Everything in it is removed after the enclosing suite. */
export class TestBed {
  readonly folder = mkdtempSync(join(tmpdir(), 'proctor-sandboxes-'));
  readonly installation = `test-${randomUUID().slice(0, 8)}`;
  readonly backend: Backend;
  readonly #available: AvailableBackend;
  readonly #sandboxes: Sandbox[] = [];
  readonly #images = new Set<string>();

  constructor(available: AvailableBackend) {
    this.#available = available;
    this.backend = this.newBackend();
    afterAll(async () => {
      for (const sandbox of this.#sandboxes) sandbox.detach();
      await Promise.all((await this.backend.list()).map(({ name }) => this.backend.remove(name)));
      for (const name of available.name === 'docker' ? [...this.#images].reverse() : []) {
        await new Docker().getImage(name).remove({ force: true });
      }
      rmSync(this.folder, { recursive: true });
    });
  }

  /** The backend as a restarted worker would have it. */
  newBackend(installation = this.installation): Backend {
    const { name, env } = this.#available;
    return name === 'docker'
      ? dockerBackend({ installation, worker: installation, defaultImage: env.PROCTOR_IMAGE ?? null, imagesFolder })
      : bubblewrapBackend({ bwrap: env.PROCTOR_BWRAP_PATH ?? '', folder: join(this.folder, installation), hidden: [] });
  }

  async create(overrides: Partial<SandboxSpec> = {}): Promise<Sandbox> {
    return this.#kept(await Sandbox.create(this.backend, specWith(overrides)));
  }

  /** The same sandbox as a restarted worker would have it. */
  reattach(sandbox: Sandbox): Sandbox {
    sandbox.detach();
    return this.#kept(Sandbox.attach(this.newBackend(), sandbox.spec));
  }

  as(user: string, sandbox: Sandbox): Sandbox {
    return this.#kept(Sandbox.attach(this.backend, { ...sandbox.spec, user }));
  }

  /** A Dockerfile on the tests' image, which no other suite has built. */
  recipe(instructions: string): string {
    return `FROM ${this.#available.env.PROCTOR_IMAGE}\nLABEL suite=${this.installation}\n${instructions}\n`;
  }

  async build(instructions: string, files: Record<string, string> = {}): Promise<string> {
    const context = treeOf({ Dockerfile: this.recipe(instructions), ...files });
    return this.keep(await this.backend.buildImage({ context, seconds: 50 })).id;
  }

  /** Has the image removed after the suite. */
  keep(image: Image): Image {
    this.#images.add(image.name);
    return image;
  }

  #kept(sandbox: Sandbox): Sandbox {
    this.#sandboxes.push(sandbox);
    return sandbox;
  }
}

export function specWith(overrides: Partial<SandboxSpec> = {}): SandboxSpec {
  const limits = { network: false, cpus: null, memoryMb: null };
  const places = { workdir: '/app', folders: [], hidden: [] };
  return { name: randomUUID(), runId: 'run-1', image: null, env: {}, ...limits, ...places, ...overrides };
}

export function treeOf(files: Record<string, string>): TreeEntry[] {
  return Object.entries(files).map(([path, text]) => ({ kind: 'file', path, mode: 0o644, content: Buffer.from(text) }));
}

export function run(sandbox: Sandbox, command: string, job: Partial<Job> = {}): Promise<JobResult> {
  return sandbox.run({ id: randomUUID(), command, timeoutMs: 50_000, ...job });
}

/** The output of a command that must succeed. */
export async function shell(sandbox: Sandbox, command: string, job: Partial<Job> = {}): Promise<string> {
  const result = await run(sandbox, command, { keepBytes: 1024 * 1024, ...job });
  expect(result, outputText(result)).toMatchObject({ ended: 'exited', exitCode: 0 });
  return outputText(result);
}

/** A command that prints how many of the sandbox's processes have exactly this command line. */
export function countProcesses(commandLine: string): string {
  return `for file in /proc/[0-9]*/cmdline; do tr '\\0' ' ' <$file; echo; done 2>/dev/null | grep -cx '${commandLine} ' || true`;
}

/** A command that prints how many routes lead out of the sandbox's own networks. */
export const defaultRoutes = `cut -f 2 /proc/net/route | grep -cx 00000000 || true`;
