import type { Project } from '../compose/project.ts';
import type { Service } from '../compose/service.ts';
import { quote } from '../parse.ts';
import type { StackOutcome } from './outcome.ts';

export type Address = NonNullable<StackOutcome['address']>;

/**
 * Where a request to the host's `port` would arrive if ports were published. Failing that, the one service that has it
 * as a port of its own. Gives a sentence if there is no such place.
 */
export function addressOf({ services }: Project, port: number): Address | string {
  const declared = [...services].flatMap(([service, settings]) =>
    mappingsOf(settings).map((mapping) => ({ service, ...mapping })),
  );
  const published = declared.flatMap(({ service, outer, inner }) => {
    if (!outer || !covers(outer, port)) return [];
    return { service, port: Math.min(inner.first + port - outer.first, inner.last) };
  });
  const own = declared.filter(({ inner }) => covers(inner, port)).map(({ service }) => ({ service, port }));
  const candidates = published.length > 0 ? published : own;
  const names = [...new Set(candidates.map(({ service }) => quote(service)))];
  if (names.length > 1) return `services ${names.join(' and ')} all declare port ${port}; publish it from one`;
  return candidates[0] ?? `no service declares port ${port} in "ports" or "expose"`;
}

interface Range {
  first: number;
  last: number;
}

function mappingsOf({ ports, expose }: Service): { outer: Range | null; inner: Range }[] {
  return [...ports, ...expose].flatMap((given) => {
    const short =
      typeof given === 'string' ? given : `${given.published ?? ''}:${given.target}/${given.protocol ?? 'tcp'}`;
    const [inner, outer] = short
      .replace(/\/tcp$/i, '')
      .split(':')
      .reverse()
      .map(rangeOf);
    return inner ? { outer: outer ?? null, inner } : [];
  });
}

function rangeOf(text: string): Range | null {
  const [, first, last = first] = /^(\d{1,5})(?:-(\d{1,5}))?$/.exec(text) ?? [];
  return first ? { first: Number(first), last: Number(last) } : null;
}

function covers({ first, last }: Range, port: number): boolean {
  return first <= port && port <= last;
}
