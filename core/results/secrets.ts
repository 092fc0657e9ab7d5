import { InputError } from '../errors.ts';
import type { StoredEvent } from '../events.ts';
import { limits } from '../limits.ts';
import type { HostVariables } from '../tasks/host-variables.ts';
import type { Task } from '../tasks/task.ts';

export interface Secret {
  /** A host variable's name, or a provider's key. */
  name: string;
  value: string;
}

/** Each line of the providers' API keys, and of the host variables that the task names. Longest first. */
export function secretsOf(task: Task, hostVariables: HostVariables, apiKeys: readonly Secret[]): Secret[] {
  const settings = JSON.stringify(task);
  const named = [...hostVariables].flatMap(([name, value]) => (settings.includes(name) ? { name, value } : []));
  return [...named, ...apiKeys]
    .flatMap(({ name, value }) => value.split(/\r?\n/).map((line) => ({ name, value: line })))
    .filter(({ value }) => value.length >= limits.secretCharacters)
    .sort((a, b) => b.value.length - a.value.length);
}

/** A copy of a JSON value with asterisks for each secret, and the secrets that it held. */
export function mask<T>(json: T, secrets: readonly Secret[]): { masked: T; found: Secret[] } {
  const found = new Set<Secret>();
  const maskText = (text: string): string =>
    secrets.reduce((rest, secret) => {
      if (rest.includes(secret.value)) found.add(secret);
      return rest.replaceAll(secret.value, '***');
    }, text);
  const copy = (value: unknown): unknown => {
    if (typeof value === 'string') return maskText(value);
    if (Array.isArray(value)) return value.map(copy);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [maskText(key), copy(inner)]));
  };
  return { masked: copy(json) as T, found: [...found] };
}

export function maskLog(log: StoredEvent[], secrets: readonly Secret[]): { log: StoredEvent[]; names: string[] } {
  const { masked, found } = mask(log, secrets);
  return { log: masked, names: [...new Set(found.map(({ name }) => name))].sort() };
}

/**
 * What an import needs as it was: a fork's message, which is part of its `setup`, and the log's own words, since the
 * key of a local model may be any word at all.
 */
export function unmaskableOf(log: readonly StoredEvent[]): unknown[] {
  return log.map(({ key, event }, index) => [
    key,
    event.type,
    Object.keys(event),
    event.type === 'ended' && event.state,
    log[index - 1]?.event.type === 'forked' && event,
  ]);
}

/** For the parts of a run that are known by their hashes, and so cannot be masked. */
export function refuseSecret(secret: Secret | undefined, place: string): void {
  if (!secret) return;
  throw new InputError(
    `the secret of ${secret.name} is in ${place}, where it cannot be masked; ` +
      `if it is no secret, export with: --public ${secret.name}`,
  );
}
