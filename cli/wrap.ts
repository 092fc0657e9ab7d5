import stringWidth from 'string-width';

const graphemes = new Intl.Segmenter();

/** Breaks a line at its spaces, and within a word only if the word is wider than a line. */
export function wrap(line: string, width: number): string[] {
  const words = line.split(' ').flatMap((word) => {
    if (stringWidth(word) <= width) return word;
    const characters = Array.from(graphemes.segment(word), ({ segment }) => segment);
    return fill(characters, '', width);
  });
  return fill(words, ' ', width);
}

function fill(pieces: readonly string[], between: string, width: number): string[] {
  const lines: string[] = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)}${between}${piece}`;
    if (lines.length > 0 && stringWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines;
}
