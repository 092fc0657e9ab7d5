import { type Document, parseDocument } from 'yaml';

/** Throws the parser's own error. YAML takes in JSON, so this reads both. */
export function parseYaml(text: string): Document {
  // Keys stay as written, or a file named 1.10 would become 1.1.
  const document = parseDocument(text, { stringKeys: true, merge: true });
  // A warning means that something was dropped, such as the tag of `!include prompt.md`.
  const [problem] = [...document.errors, ...document.warnings];
  if (!problem) return document;
  // It comes with pasted text, and looks like the space that YAML asks for.
  const line = text.split('\n').findIndex((each) => /^[ -]*\u00a0|:\u00a0/.test(each)) + 1;
  if (line > 0) problem.message = `${problem.message.trimEnd()}\nLine ${line} has a no-break space; type a plain one`;
  throw problem;
}
