import { showControls } from '../../core/render/controls.ts';

/** Spells out terminal escapes, and the controls that would reorder the text around them. */
export function safeText(text: string): string {
  return showControls(text.replaceAll('\r\n', '\n'));
}
