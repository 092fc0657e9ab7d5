import { keyVariablesOf } from '../core/default-providers.ts';
import type { ChosenModel, RunRequest } from '../core/define-run.ts';
import { InputError } from '../core/errors.ts';
import { routeModel } from '../core/model-route.ts';
import type { ResolvedSpec, RunSpec } from '../core/run-spec.ts';
import { unsupportedOptions } from '../core/unsupported-options.ts';
import type { Services } from './services.ts';

/** Routes a model's name, and lays the user's settings for it over the catalogue's. */
export async function chooseModel({ providers, catalogSettings }: Services, name: string): Promise<ChosenModel> {
  const registered = await providers.list();
  const { provider, model } = routeModel(
    name,
    registered.map((entry) => entry.provider),
  );
  const settings = {
    ...(await catalogSettings(provider, model)),
    ...(await providers.modelChanges(provider.key, model)),
  };
  return { provider, model, settings };
}

export async function requireKey({ providers }: Services, { provider }: ChosenModel): Promise<void> {
  const { keySource } = await providers.get(provider.key);
  const store = `store one with: proctor providers update ${provider.key} --api-key-stdin`;
  const [variable] = keyVariablesOf(provider);
  if (keySource === 'unreadable') {
    throw new InputError(
      `the key of provider "${provider.key}" was stored under another PROCTOR_SECRET; restore that, or ${store}`,
    );
  }
  if (keySource === null && variable) {
    throw new InputError(`provider "${provider.key}" has no API key; set ${variable}, or ${store}`);
  }
}

export async function chooseModels(
  services: Services,
  spec: ResolvedSpec,
): Promise<Pick<RunRequest, 'model' | 'judge'>> {
  const choose = async (name: string | undefined, options: Pick<RunSpec, 'sampling'>): Promise<ChosenModel | null> => {
    if (name === undefined) return null;
    const chosen = await chooseModel(services, name);
    const unsupported = unsupportedOptions(chosen.provider, options);
    if (unsupported.length > 0) {
      throw new InputError(`run spec: provider "${chosen.provider.key}" cannot honour ${unsupported.join(', ')}`);
    }
    await requireKey(services, chosen);
    return chosen;
  };
  return { model: await choose(spec.model, spec), judge: await choose(spec.judge ? spec.judge.model : undefined, {}) };
}
