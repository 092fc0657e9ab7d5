import { z } from 'zod';
import { mapStrings, readDocument } from './document.ts';
import { harborVariables, mainService, type Resources } from './harbor.ts';
import { interpolate, type Lookup } from './interpolate.ts';
import { type Project, parseProject } from './project.ts';
import { notYetKnown } from './values.ts';

/** A Compose file that has been checked. Its variables are still names, so it holds nothing of the host's. */
export const composeSchema = z.object({
  /** What messages call the file. */
  source: z.string(),
  /** The services other than `main`. */
  sidecars: z.array(z.string()),
  document: z.record(z.string(), z.unknown()),
});

export type Compose = z.infer<typeof composeSchema>;

export interface Variable {
  name: string;
  /** Whether every use provides for it being unset. */
  hasDefault: boolean;
}

/** Refuses what cannot be honoured. What depends on a variable is checked again once that has a value. */
export function parseCompose(yamlText: string, source: string): Compose {
  const document = readDocument(yamlText, source);
  const { services } = resolveCompose({ source, document }, withHarbor(standIn));
  return { source, sidecars: [...services.keys()].filter((name) => name !== mainService), document };
}

/** The variables that the file asks its caller for, by name. Harbor's own are not among them. */
export function variablesOf(compose: Compose): Variable[] {
  const found = new Map<string, boolean>();
  const lookup = withHarbor((name, hasDefault) => {
    found.set(name, hasDefault && found.get(name) !== false);
    return standIn(name, hasDefault);
  });
  for (const { environment, build } of resolveCompose(compose, lookup).services.values()) {
    valuesOf([...environment, ...(build?.args ?? [])], lookup);
  }
  return [...found.keys()].sort().map((name) => ({ name, hasDefault: found.get(name) === true }));
}

export function resolveCompose({ source, document }: Omit<Compose, 'sidecars'>, lookup: Lookup): Project {
  const resolved = mapStrings(document, (text) => interpolate(text, lookup, source));
  return parseProject(resolved as Compose['document'], source);
}

/** Puts Harbor's variables before the caller's. */
export function withHarbor(lookup: Lookup, resources?: Resources): Lookup {
  const own = harborVariables(resources);
  return (name, hasDefault) => own.get(name) ?? lookup(name, hasDefault);
}

/** A name with no value takes the caller's, or else is left out. */
export function valuesOf(assignments: readonly [string, string | null][], lookup: Lookup): Record<string, string> {
  return Object.fromEntries(
    assignments.flatMap(([name, given]) => {
      const value = given ?? lookup(name, true);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

function standIn(_name: string, hasDefault: boolean): string | undefined {
  return hasDefault ? undefined : notYetKnown;
}
