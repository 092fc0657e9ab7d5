import { z } from 'zod';
import { apiKeySchema, modelChangeSchema, newProviderSchema, providerChangeSchema } from '../../core/provider.ts';
import type { RegisteredProvider } from '../../db/providers.ts';
import { chooseModel } from '../choose-model.ts';
import { pageSchema, type ShownModel, type ShownProvider, shownModelSchema, shownProviderSchema } from '../shapes.ts';
import type { Routes } from './routes.ts';

const tags = ['providers'];
const params = z.object({ key: z.string() });
const modelParams = z.object({ name: z.string().describe('As in a run spec, with its slashes percent-encoded') });

/** The one way out of the registry, and it leaves the key behind. */
function show({ provider, keySource }: RegisteredProvider): ShownProvider {
  return { ...provider, keySource };
}

export const providerRoutes: Routes = async (app, { services }) => {
  const { providers } = services;
  const one = { tags, params, response: { 200: shownProviderSchema } };
  const oneModel = { tags, params: modelParams, response: { 200: shownModelSchema } };
  const showModel = async (name: string): Promise<ShownModel> => {
    const { provider, model, settings } = await chooseModel(services, name);
    return { provider: provider.key, model, ...settings };
  };

  app.get(
    '/providers',
    { schema: { tags, summary: 'List providers', response: { 200: pageSchema(shownProviderSchema) } } },
    async () => ({ items: (await providers.list()).map(show), next: null }),
  );

  app.post(
    '/providers',
    { schema: { tags, summary: 'Add a provider', body: newProviderSchema, response: { 201: shownProviderSchema } } },
    async ({ body }, reply) => {
      await providers.add(body);
      return reply.code(201).send(show(await providers.get(body.key)));
    },
  );

  app.get('/providers/:key', { schema: { ...one, summary: 'Get a provider' } }, async ({ params: { key } }) =>
    show(await providers.get(key)),
  );

  app.patch(
    '/providers/:key',
    { schema: { ...one, summary: 'Change a provider', body: providerChangeSchema } },
    async ({ params: { key }, body }) => {
      await providers.update(key, body);
      return show(await providers.get(key));
    },
  );

  app.delete('/providers/:key', { schema: { ...one, summary: 'Remove a provider' } }, async ({ params: { key } }) => {
    const removed = await providers.get(key);
    await providers.remove(key);
    return show(removed);
  });

  app.put(
    '/providers/:key/lent-key',
    {
      schema: {
        ...one,
        summary: "Lend a key in place of the provider's variable, in memory, until the service stops",
        body: z.strictObject({ apiKey: apiKeySchema }),
      },
    },
    async ({ params: { key }, body }) => {
      await providers.get(key);
      providers.lendKey(key, body.apiKey);
      return show(await providers.get(key));
    },
  );

  app.get(
    '/models/:name',
    { schema: { ...oneModel, summary: "Get a model's context window and prices" } },
    ({ params }) => showModel(params.name),
  );

  app.patch(
    '/models/:name',
    {
      schema: {
        ...oneModel,
        summary: "Change a model's settings, for runs submitted from now on",
        body: modelChangeSchema,
      },
    },
    async ({ params: { name }, body }) => {
      const { provider, model } = await showModel(name);
      await providers.changeModel(provider, model, body);
      return showModel(name);
    },
  );
};
