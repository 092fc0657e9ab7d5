import { showControls } from './controls.ts';

/** Markup that Proctor wrote. Only `html` makes it, so no other text can pass for it. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

type Content = Markup | string | number | null | false | readonly Content[];

/** A template in which every value is escaped, unless it is itself such a template. */
export function html(fixed: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(fixed.reduce((source, part, at) => source + sourceOf(values[at - 1] ?? null) + part));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === null || content === false) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return showControls(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
