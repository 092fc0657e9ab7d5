import { z } from 'zod';

/** What a worker and a relay say to each other. Only `data` has bytes. */

export interface Program {
  command: string[];
  env: Record<string, string>;
  cwd: string;
  /** A pattern for the lines of its output to pass on. Null gives it no input either. */
  listensFor: string | null;
}

export type ToRelay =
  | ({ type: 'spawn' } & Program)
  /** Null closes the program's input. */
  | { type: 'input'; text: string | null }
  | { type: 'stop' }
  | { type: 'data'; id: number }
  | { type: 'close'; id: number };

/** The relay runs as the agent does, so nothing that it says is trusted. */
export const fromRelaySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('listening'), port: z.int() }),
  z.object({ type: z.literal('open'), id: z.int() }),
  z.object({ type: z.literal('data'), id: z.int(), length: z.int().optional() }),
  z.object({ type: z.literal('close'), id: z.int() }),
  z.object({ type: z.literal('line'), text: z.string() }),
  z.object({ type: z.literal('exit'), exitCode: z.int().nullable(), output: z.string() }),
]);
export type FromRelay = z.infer<typeof fromRelaySchema>;
