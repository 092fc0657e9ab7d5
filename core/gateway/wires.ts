import { anthropic } from './anthropic.ts';
import { chat } from './chat.ts';
import type { GatewayWireName } from './exchange.ts';
import { responses } from './responses.ts';
import type { GatewayWire } from './wire.ts';

export const gatewayWires: Record<GatewayWireName, GatewayWire> = { chat, responses, anthropic };
