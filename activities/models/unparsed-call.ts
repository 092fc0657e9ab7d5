import { dig } from '../../core/json.ts';
import type { HttpAnswer } from './transport.ts';

const wordings = [
  /^Failed to parse input at pos \d+: (.*)$/s, // llama.cpp
  /^error parsing tool call: raw='(.*)', err=/s, // Ollama
];

/** Carries the model's output out through the wire's package, which expects nothing but a reply or an error. */
export class UnparsedCallError extends Error {
  override readonly name: string = 'UnparsedCallError';

  constructor(readonly output: string) {
    super('the server could not parse a tool call');
  }

  /** The tool that the output seems to name, so that the model is told of the right mistake. */
  get toolName(): string | undefined {
    return /(?:^[^{]*\{\s*"name"\s*:\s*"|<function=)([\w.-]{1,64})[">]/.exec(this.output.slice(0, 1000))?.[1];
  }
}

/** Some servers answer 500 when their own model writes a bad tool call. Asking again would flatter the model. */
export function unparsedCallError({ status }: HttpAnswer, body: unknown): UnparsedCallError | null {
  const message = dig(body, 'error', 'message') ?? dig(body, 'error');
  if (status !== 500 || typeof message !== 'string') return null;
  const output = wordings.map((wording) => wording.exec(message)?.[1]).find((quoted) => quoted !== undefined);
  return output === undefined ? null : new UnparsedCallError(output);
}
