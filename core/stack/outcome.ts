import { z } from 'zod';

const serviceStateSchema = z.object({
  name: z.string(),
  state: z.enum(['created', 'running', 'restarting', 'exited']),
  health: z.enum(['starting', 'healthy', 'unhealthy']).nullable().describe("Docker's own; null with no health check"),
  exitCode: z.int(),
  outOfMemory: z.boolean(),
  restarts: z.int(),
});
export type ServiceState = z.infer<typeof serviceStateSchema>;

export const stackOutcomeSchema = z.object({
  failure: z
    .object({ status: z.enum(['FAIL', 'NOT_ATTEMPTED']), detail: z.string() })
    .nullable()
    .describe('Why it did not get as far as running, which is the verdict of every check that uses it'),
  services: z.array(serviceStateSchema.extend({ isDatabase: z.boolean() })),
  address: z.object({ service: z.string(), port: z.int() }).nullable().describe('What the probe calls'),
  unready: z.string().nullable().describe('Why no scenario can run'),
  output: z.string().describe("The ends of its builds' and its services' logs"),
});
export type StackOutcome = z.infer<typeof stackOutcomeSchema>;

export function failedStack(status: 'FAIL' | 'NOT_ATTEMPTED', detail: string, output = ''): StackOutcome {
  return { failure: { status, detail }, services: [], address: null, unready: null, output };
}

export const httpExchangeSchema = z
  .object({
    method: z.string(),
    path: z.string().describe('With its query'),
    request: z.string().nullable().describe('The body that was sent'),
    status: z.int().nullable().describe('Null if no whole answer came'),
    contentType: z.string().nullable(),
    response: z.string().describe('The body of the answer, or else why there is none'),
  })
  .meta({ id: 'HttpExchange' });
export type HttpExchange = z.infer<typeof httpExchangeSchema>;
