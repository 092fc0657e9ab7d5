const controls = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Spells out what a terminal would obey. Newlines and tabs stay. */
export function showControls(text: string): string {
  return text.replace(controls, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function singleLine(text: string): string {
  return showControls(text.replace(/\s+/g, ' ').trim());
}
