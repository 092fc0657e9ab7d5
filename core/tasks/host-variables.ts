import { InputError } from '../errors.ts';

/** The host's variables that tasks may read: those that PROCTOR_ALLOW_ENV names. */
export type HostVariables = ReadonlyMap<string, string>;

/** As in Harbor, a reference is a whole value: `${NAME}` or `${NAME:-default}`. */
const reference = /^\$\{([^}:]+)(?::-(.*))?\}$/s;

export function resolveVariables(variables: Record<string, string>, host: HostVariables): Record<string, string> {
  const entries = Object.entries(variables).map(([key, value]) => {
    const [, name, fallback] = reference.exec(value) ?? [];
    return [key, name === undefined ? value : (host.get(name) ?? fallback ?? refuseVariable(name))];
  });
  return Object.fromEntries(entries);
}

/** The values that these variables take from the host. */
export function hostValuesOf(variables: Record<string, string>, host: HostVariables): string[] {
  return Object.values(variables).flatMap((value) => host.get(reference.exec(value)?.[1] ?? '') ?? []);
}

export function refuseVariable(name: string): never {
  throw new InputError(
    `the task reads the host variable ${name}; start the service with it set, and named in PROCTOR_ALLOW_ENV`,
  );
}
