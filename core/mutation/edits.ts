/** Offsets count as a string's indexes do. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** One fault that can be seeded into a file. */
export interface Site {
  line: number;
  original: string;
  fault: Edit;
  /** Insertions that change how the same code is written, and not what it does. Those of nested sites combine. */
  disguise: Edit[];
  /** In a check that ranks its sites, the characters between it and the nearest anchor in its file. */
  distance?: number;
}

/** The edits must not overlap. Insertions at one place keep their order. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  let [result, position] = ['', 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += source.slice(position, start) + text;
    position = end;
  }
  return result + source.slice(position);
}

/** The source with each site in disguise. An inner site's brackets close before an outer one's, and open after them. */
export function disguised(source: string, sites: readonly Site[]): string {
  const distinct = new Map(sites.map((site) => [`${site.fault.start}-${site.fault.end}`, site]));
  const outerFirst = [...distinct.values()].sort((a, b) => a.fault.start - b.fault.start || b.fault.end - a.fault.end);
  const opening = outerFirst.flatMap(({ fault, disguise }) => disguise.filter(({ start }) => start === fault.start));
  const others = outerFirst
    .toReversed()
    .flatMap(({ fault, disguise }) => disguise.filter(({ start }) => start !== fault.start));
  return applyEdits(source, [...others, ...opening]);
}
