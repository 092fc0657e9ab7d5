import type { Message } from '../conversation.ts';
import { hashOf } from '../fingerprint.ts';
import type { Session } from '../session.ts';

type Said = Extract<Message, { text: string }>;

/** What the `sample` agent asks, every time. */
export function samplePrompt({ system, instruction }: Pick<Session, 'system' | 'instruction'>): Said[] {
  const user: Said = { role: 'user', text: instruction };
  return system ? [{ role: 'system', text: system }, user] : [user];
}

/** A provider that honours a seed would otherwise give one candidate n times. It has 28 bits, as a run's has. */
export function seedOfSample(seed: number | undefined, number: number): number | undefined {
  if (seed === undefined) return undefined;
  return (Number.parseInt(hashOf(['sample', seed]).slice(0, 7), 16) + number) % 2 ** 28;
}
