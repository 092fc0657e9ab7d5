import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { InputError, messageOf } from '../errors.ts';
import { dig, isObject, type JsonObject, parseJson } from '../json.ts';
import { quote } from '../parse.ts';
import type { HttpExchange } from '../stack/outcome.ts';
import { type ApiDocument, followed, type Operation, readApiDocument } from './document.ts';

/** A task's frozen OpenAPI document. */
export class Contract {
  readonly document: ApiDocument;
  readonly #ajv = new Ajv2020({ strict: false, validateFormats: false, logger: false });
  /** For each success, by media type. One that is not JSON, or that has no schema, takes any body. */
  readonly #bodies = new Map<unknown, Map<string, ValidateFunction | null>>();

  /** Throws the rest of a sentence about the file, unless every success in it can be checked. */
  constructor(text: string) {
    this.document = readApiDocument(text);
    const { root, operations } = this.document;
    if (operations.length === 0) throw new InputError('declares no operation with responses');
    for (const { method, template, responses } of operations) {
      for (const [status, response] of Object.entries(responses).filter(([key]) => key.startsWith('2'))) {
        try {
          this.#bodies.set(response, this.#compile(followed(response, root)));
        } catch (error) {
          throw new InputError(`cannot be used for the ${status} of ${method} ${template}: ${messageOf(error)}`);
        }
      }
    }
  }

  /** What is wrong with an answer to one of its operations, as the rest of a sentence, or null. */
  breachOf({ responses }: Operation, { status, contentType, response }: HttpExchange): string | null {
    const declared = [String(status), `${String(status)[0]}XX`].find((key) => Object.hasOwn(responses, key));
    if (!declared) return 'which the contract does not declare';
    const bodies = this.#bodies.get(responses[declared]) ?? new Map<string, null>();
    const type = mediaTypeOf(contentType ?? '');
    const fits = bodies.has(type) ? bodies.get(type) : [...bodies.values()].find(Boolean);
    if (!fits) return null;
    const body = parseJson(response);
    if (body === undefined) return 'with a body that is not JSON';
    const [error] = fits(body) ? [] : (fits.errors ?? []);
    if (!error) return null;
    return `where ${error.instancePath ? quote(error.instancePath) : 'the body'} ${error.message}`;
  }

  #compile(response: unknown): Map<string, ValidateFunction | null> {
    if (!isObject(response)) throw new Error('it is no response, or its $ref leads nowhere in this file');
    const { components, paths, openapi } = this.document.root;
    const compile = (schema: unknown): ValidateFunction => {
      // A $ref starts from the top of the document.
      const whole = { allOf: [schema], components, paths };
      return this.#ajv.compile(String(openapi).startsWith('3.0') ? withNumericBounds(whole) : whole);
    };
    return new Map(
      Object.entries(isObject(response.content) ? response.content : {}).map(([key, media]) => {
        const [type, schema] = [mediaTypeOf(key), dig(media, 'schema')];
        return [type, schema !== undefined && /[/+]json$|^\*\/\*$/.test(type) ? compile(schema) : null];
      }),
    );
  }
}

export function problemOfContract(text: string): string | null {
  try {
    new Contract(text);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

function mediaTypeOf(header: string): string {
  return header.replace(/;.*/s, '').trim().toLowerCase();
}

/** In OpenAPI 3.0, `exclusiveMinimum` is a flag on `minimum`. In JSON Schema it is the bound itself. */
function withNumericBounds(schema: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(schema), function (this: JsonObject, key, value) {
    const bound = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' }[key];
    if (typeof bound !== 'string' || typeof value !== 'boolean') return value;
    return value ? this[bound] : undefined;
  });
}
