// General differs take a shared schema for a request's, and so refuse a new field in an answer. This one knows the direction.

/** What a document says of one place in a request or an answer, such as `POST /v1/runs body.budget.turns`. */
interface Place {
  types: Set<string>;
  /** Null where any value of its types will do. */
  values: Set<unknown> | null;
  required: Set<string>;
  bounds: Record<string, number | string>;
}
type Places = Map<string, Place>;

const isTighter = (name: string, before, after) => {
  if (before === undefined || name === 'pattern') return before !== after;
  return /min/i.test(name) ? after > before : after < before;
};

/** How a program written against `before` could fail against `after`. An answer may gain fields, values and variants. */
export function breakingChanges(before, after): string[] {
  const [was, is] = [placesIn(before), placesIn(after)];
  const lost = (from: Set<unknown>, to: Set<unknown>) => [...from].filter((each) => !to.has(each));
  const inRequest = (old: Place, now: Place) => [
    ...lost(old.types, now.types).map((type) => `no longer takes a ${type}`),
    ...(now.values ? lost(old.values ?? new Set(['any value']), now.values) : []).map((value) => `refuses ${value}`),
    ...lost(now.required, old.required).map((name) => `now needs ${name}`),
    ...Object.keys(now.bounds)
      .filter((name) => isTighter(name, old.bounds[name], now.bounds[name]))
      .map((name) => `has a tighter ${name}`),
  ];
  const inAnswer = (old: Place, now: Place) => [
    ...lost(now.types, old.types).map((type) => `may now be a ${type}`),
    ...lost(old.required, now.required).map((name) => `may now lack ${name}`),
  ];
  const compare = (side: keyof typeof was, faults: typeof inAnswer) =>
    [...was[side]].flatMap(([at, old]) =>
      (is[side].has(at) ? faults(old, is[side].get(at)) : ['is gone']).map((fault) => `${at} ${fault}`),
    );
  return [...compare('requests', inRequest), ...compare('answers', inAnswer)];
}

function placesIn({ paths, components }): { requests: Places; answers: Places } {
  const [requests, answers] = [new Map(), new Map()];
  const visit = (places: Places, at: string, schema, within: string[] = []) => {
    const { $ref, type = [], properties = {}, required = [], items, additionalProperties: others } = schema;
    if (within.includes($ref)) return;
    if ($ref) return visit(places, at, components.schemas[$ref.split('/').at(-1)], [...within, $ref]);
    for (const part of [schema.anyOf, schema.oneOf, schema.allOf].flatMap((parts) => parts ?? []))
      visit(places, at + tagOf(part), part, within);
    if (type.length === 0) return;

    const place = places.get(at) ?? { types: new Set(), values: new Set(), required: new Set(), bounds: {} };
    places.set(at, place);
    for (const each of [type].flat()) place.types.add(each);
    const values = 'const' in schema ? [schema.const] : type === 'null' ? [null] : schema.enum;
    place.values = values && place.values ? new Set([...place.values, ...values]) : null;
    for (const name of required) place.required.add(name);
    for (const name in schema) if (/^(min|max|exclusive|pattern$)/.test(name)) place.bounds[name] = schema[name];
    for (const name in properties) visit(places, `${at}.${name}`, properties[name], within);
    if (items) visit(places, `${at}[]`, items, within);
    if (others) visit(places, `${at}.*`, others, within);
  };

  for (const path in paths) {
    for (const [method, { parameters = [], requestBody, responses }] of Object.entries(paths[path])) {
      const route = `${method.toUpperCase()} ${path}`;
      const named = parameters.map((each) => ({ ...each, name: `${each.in} ${each.name}` }));
      visit(requests, route, {
        type: 'object',
        properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
        required: named.filter(({ required }) => required).map(({ name }) => name),
      });
      for (const { schema } of Object.values(requestBody?.content ?? {})) visit(requests, `${route} body`, schema);
      for (const status in responses)
        for (const { schema } of Object.values(responses[status].content ?? {}))
          visit(answers, `${route} ${status}`, schema);
    }
  }
  return { requests, answers };
}

/** A variant is known by its first constant, so that variants can be added in any order. */
function tagOf({ properties = {} }): string {
  const constant = (field) => field.const ?? (field.enum?.length === 1 ? field.enum[0] : undefined);
  const name = Object.keys(properties).find((name) => constant(properties[name]) !== undefined);
  return name ? `(${name}=${constant(properties[name])})` : '';
}
