import type { Backend, SandboxSpec } from './sandbox/backend.ts';
import { Sandbox } from './sandbox/sandbox.ts';

/** One sandbox, with a shell in it for each user and set of variables that a run has used. */
export class HeldSandbox {
  private readonly attachments = new Map<string, Sandbox>();

  constructor(
    readonly backend: Backend,
    readonly spec: SandboxSpec,
  ) {}

  static async create(backend: Backend, spec: SandboxSpec): Promise<HeldSandbox> {
    const held = new HeldSandbox(backend, spec);
    held.attachments.set(keyOf(spec.user, {}), await Sandbox.create(backend, spec));
    return held;
  }

  as(user: SandboxSpec['user'], env: Record<string, string> = {}): Sandbox {
    const { backend, spec, attachments } = this;
    const key = keyOf(user, env);
    const sandbox = attachments.get(key) ?? Sandbox.attach(backend, { ...spec, user, env: { ...spec.env, ...env } });
    attachments.set(key, sandbox);
    return sandbox;
  }

  /** Bubblewrap has one user, who owns all that can be written. */
  get root(): Sandbox {
    return this.as(this.backend.name === 'docker' ? '0:0' : this.spec.user);
  }

  /** Whoever can read and write all of the working directory. */
  get owner(): Sandbox {
    return this.spec.keepOwners ? this.root : this.as(this.spec.user);
  }

  detach(): void {
    for (const sandbox of this.attachments.values()) sandbox.detach();
  }
}

function keyOf(user: SandboxSpec['user'], env: Record<string, string>): string {
  return JSON.stringify([user ?? null, env]);
}
