import { z } from 'zod';

const gatewayWireSchema = z.enum(['chat', 'responses', 'anthropic']);
export type GatewayWireName = z.infer<typeof gatewayWireSchema>;

/** What a reply also records when an external agent asked for it through the gateway. */
export const exchangeSchema = z.object({
  wire: gatewayWireSchema,
  thread: z.string().describe('main, or what else asked: compaction, subagent:<id>'),
  inputs: z
    .array(z.object({ role: z.enum(['system', 'user']), text: z.string() }))
    .describe('What the agent said in this request for the first time, tool results aside'),
  guidance: z.array(z.int()).describe('The turn of each checkpoint whose guidance this call was the first to see'),
  anchor: z.string().nullable().describe('Names the message after which the gateway inserted what this call first saw'),
  position: z
    .string()
    .describe('Where the conversation stood. A relaunched agent that asks from there gets this reply'),
  answer: z.record(z.string(), z.unknown()).describe("The provider's whole reply, as it is when not streamed"),
});
export type Exchange = z.infer<typeof exchangeSchema>;
