import { z } from 'zod';
import { keySourceSchema, modelSettingsSchema, providerSchema } from '../core/provider.ts';
import { backendNameSchema } from '../core/run.ts';
import { workerSchema } from '../core/workers.ts';

/** The shapes that exist only on the wire. The rest are in `core`. */

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), next: z.string().nullable().describe('Pass as `after` for the next page') });
}

export const pageQuery = {
  after: z.string().optional().describe('The `next` of the page before'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
};

/** For a query, in which everything is text: reads as a number each field of `schema` that is one. */
export function numbersFromText<Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> {
  const isNumber = (key: string): boolean => {
    const field = schema.shape[key];
    return (field instanceof z.ZodOptional ? field.unwrap() : field) instanceof z.ZodNumber;
  };
  const read = ([key, text]: [string, unknown]): [string, unknown] => [
    key,
    isNumber(key) && text !== '' ? Number(text) : text,
  ];
  return z.preprocess((query) => Object.fromEntries(Object.entries(Object(query)).map(read)), schema);
}

/** Takes one item more than the page holds, which is how the last page is known. */
export function pageOf<Item>(items: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), next: last === undefined ? null : cursorOf(last) };
}

export const problemSchema = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: 'Problem', description: 'An RFC 9457 problem document' });
export type Problem = z.infer<typeof problemSchema>;

export const shownProviderSchema = providerSchema.extend({ keySource: keySourceSchema }).meta({ id: 'Provider' });
export type ShownProvider = z.infer<typeof shownProviderSchema>;

export const shownModelSchema = modelSettingsSchema
  .extend({ provider: z.string(), model: z.string() })
  .meta({ id: 'Model' });
export type ShownModel = z.infer<typeof shownModelSchema>;

export const serviceInfoSchema = z
  .object({
    version: z.string(),
    pid: z.int(),
    home: z.string(),
    background: z.boolean().describe('Whether a command started it, in which case it exits when idle'),
    temporal: z.object({ address: z.string(), namespace: z.string(), uiUrl: z.string().nullable() }),
    database: z.enum(['embedded', 'external']),
    sandbox: backendNameSchema.nullable().describe('The backend for tasks that name no image, once one is chosen'),
    concurrency: z.int().describe('The places of all its workers'),
    worker: z.string().nullable().describe("The one in the API's own process"),
    workers: z.array(workerSchema).describe('Those that are running'),
    unfinishedRuns: z.int(),
  })
  .meta({ id: 'Service' });
export type ServiceInfo = z.infer<typeof serviceInfoSchema>;
