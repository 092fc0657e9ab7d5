import type { Document } from '../core/render/document.ts';
import { output, print } from './output.ts';

/** Prints a result that is not a report: itself under `--json`, and otherwise its document. */
export async function printDocument(value: unknown, document: Document, format = 'terminal'): Promise<void> {
  if (format === 'json') output.json = true;
  const render =
    format === 'markdown'
      ? (await import('../core/render/markdown.ts')).toMarkdown
      : (await import('./format-document.ts')).formatDocument;
  print(value, () => render(document).trimEnd());
}
