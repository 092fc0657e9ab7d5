import { InputError } from '../core/errors.ts';
import type { BackendName } from '../core/run.ts';
import { loadConfig } from '../infra/config.ts';

/** The service chose its backend when it started, and would otherwise ignore this shell's setting without a word. */
export function refuseOtherBackend(backend: BackendName): void {
  const { sandbox } = loadConfig();
  if (sandbox && sandbox !== backend) {
    throw new InputError(
      `PROCTOR_SANDBOX is ${sandbox}, but the running service uses ${backend}; end it with: proctor stop`,
    );
  }
}
