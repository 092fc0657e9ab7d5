import { closest, distance } from 'fastest-levenshtein';
import { InputError } from './errors.ts';
import type { Provider } from './provider.ts';

export interface ModelRoute {
  provider: Provider;
  /** The provider's own id for the model, which may have slashes of its own. */
  model: string;
}

/** Resolves `provider/model`, a bare provider key, or the name of a model on the local provider. */
export function routeModel(name: string, providers: readonly Provider[]): ModelRoute {
  if (!/^[^\s\p{Cc}]+$/u.test(name)) {
    throw new InputError(`model ${JSON.stringify(name)} is empty or has white space in it; write it as PROVIDER/MODEL`);
  }
  const [key = '', ...rest] = name.split('/');
  const provider = providers.find((candidate) => candidate.key === key);
  if (rest.length === 0) {
    return provider
      ? { provider, model: defaultModelOf(provider) }
      : { provider: localProviderFor(name, providers), model: name };
  }
  if (!provider) throw unknownProvider(name, key, providers);
  const model = rest.join('/');
  if (model === '') throw new InputError(`model "${name}" has nothing after the slash; write it as ${key}/MODEL`);
  return { provider, model };
}

function defaultModelOf({ key, defaultModel }: Provider): string {
  if (defaultModel !== null) return defaultModel;
  throw new InputError(
    `provider "${key}" has no default model; name one as ${key}/MODEL, ` +
      `or set one with: proctor providers update ${key} --default-model MODEL`,
  );
}

function localProviderFor(name: string, providers: readonly Provider[]): Provider {
  const [first, ...others] = providers.filter((provider) => provider.local);
  if (!first) {
    throw new InputError(
      `model "${name}" names no provider, and none is marked local;${suggestion(name, providers)} ` +
        `write it as PROVIDER/${name}, or mark one with: proctor providers update KEY --local`,
    );
  }
  if (others.length === 0) return first;
  const choices = [first, ...others].map(({ key }) => `${key}/${name}`).join(' or ');
  throw new InputError(`model "${name}" names no provider, and several are marked local; write it as ${choices}`);
}

function unknownProvider(name: string, key: string, providers: readonly Provider[]): InputError {
  const known = providers.map((provider) => provider.key).join(', ') || 'none';
  return new InputError(
    `model "${name}": there is no provider "${key}";${suggestion(key, providers)} ` +
      `start the name with a provider's key (${known}), or add one with: proctor providers add KEY --base-url URL`,
  );
}

function suggestion(typed: string, providers: readonly Provider[]): string {
  const keys = providers.map(({ key }) => key);
  if (keys.length === 0) return '';
  const nearest = closest(typed.toLowerCase(), keys);
  return distance(typed.toLowerCase(), nearest) <= 2 ? ` did you mean "${nearest}"? If not,` : '';
}
