/** Bytes held one to a character. File names need not be valid UTF-8, so paths and scripts take this form. */
export type ByteString = string;

export function toBytes(text: string): ByteString {
  return Buffer.from(text).toString('latin1');
}

export function toText(bytes: ByteString): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

/** One shell word. A shell cannot hold NUL, so that is dropped. */
export function quoteBytes(bytes: ByteString): ByteString {
  return `'${bytes.replaceAll('\0', '').replaceAll("'", `'\\''`)}'`;
}

export function quote(text: string): ByteString {
  return quoteBytes(toBytes(text));
}

/** Relative paths as shell words that no tool takes for options. */
export function quotePaths(paths: readonly ByteString[]): ByteString {
  return paths.map((path) => quoteBytes(`./${path}`)).join(' ');
}
