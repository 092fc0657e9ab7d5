import { InputError } from '../../core/errors.ts';

const canaryLine = /^\s*(#|<!--(?=.*-->\s*$)).*canary/i;

/** The prompt in instruction.md. As in Harbor, the leading lines that mark it for training-data filters are dropped. */
export function parseInstruction(markdown: string, source: string): string {
  const lines = markdown.split(/\r\n?|\n/);
  const afterCanary = lines.findIndex((line) => !canaryLine.test(line));
  const start = lines.findIndex((line, index) => index >= afterCanary && line.trim() !== '');
  if (afterCanary === -1 || start === -1) {
    throw new InputError(`${source}: there is no instruction in this file; write what the agent should do`);
  }
  return lines.slice(start).join('\n').trimEnd();
}
