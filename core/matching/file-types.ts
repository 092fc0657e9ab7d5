import { z } from 'zod';

export const languageSchema = z.enum(['javascript', 'typescript', 'tsx', 'python', 'java', 'kotlin', 'go']);
export type Language = z.infer<typeof languageSchema>;

export const documentFormatSchema = z.enum(['json', 'yaml', 'toml', 'xml']);
export type DocumentFormat = z.infer<typeof documentFormatSchema>;

export type Extensions<Type extends string> = Record<Type, readonly string[]>;

export const languages: Extensions<Language> = {
  javascript: ['js', 'jsx', 'mjs', 'cjs'],
  typescript: ['ts', 'mts', 'cts'],
  tsx: ['tsx'],
  python: ['py', 'pyi'],
  java: ['java'],
  kotlin: ['kt', 'kts'],
  go: ['go'],
};

export const documentFormats: Extensions<DocumentFormat> = {
  json: ['json'],
  yaml: ['yaml', 'yml'],
  toml: ['toml'],
  xml: ['xml'],
};

export function typeOfFile<Type extends string>(types: Extensions<Type>, path: string): Type | undefined {
  const extension = /\.(\w+)$/.exec(path)?.[1] ?? '';
  return (Object.keys(types) as Type[]).find((type) => types[type].includes(extension));
}

/** The types of all the files that the globs can match, or nothing if their extensions leave that open. */
export function typesOfGlobs<Type extends string>(
  types: Extensions<Type>,
  globs: readonly string[],
): Type[] | undefined {
  const extensions = globs.flatMap((glob) => /\.(\w+|\{[\w,]+\})$/.exec(glob)?.[1]?.match(/\w+/g) ?? ['']);
  const found = extensions.map((extension) => typeOfFile(types, `.${extension}`));
  return found.every((type) => type !== undefined) ? [...new Set(found)] : undefined;
}
