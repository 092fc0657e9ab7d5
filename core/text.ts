/** At most `longest` characters: the start and the end of the text, around a count of what is left out. */
export function clip(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const marker = (count: number): string => `\n[${count} characters omitted]\n`;
  const half = Math.floor((longest - marker(text.length).length) / 2);
  if (half <= 0) return text.slice(0, Math.max(0, longest)).toWellFormed();
  return `${text.slice(0, half)}${marker(text.length - 2 * half)}${text.slice(-half)}`.toWellFormed();
}

/** Clips the longest texts first, until all of them together fit in `room` characters. */
export function clipToFit(texts: readonly string[], room: number): string[] {
  let left = room;
  for (const [index, length] of texts
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    const fairShare = Math.floor(left / (texts.length - index));
    if (length > fairShare) return texts.map((text) => clip(text, fairShare));
    left -= length;
  }
  return [...texts];
}

/** Joins the parts that are there. */
export function paragraphs(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** The first few names, and a count of the rest. */
export function someOf(names: readonly string[], shown = 3): string {
  return `${names.slice(0, shown).join(', ')}${names.length > shown ? ` and ${names.length - shown} more` : ''}`;
}
