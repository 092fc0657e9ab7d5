export { probeContextWindow } from './probe-context-window.ts';
export type { Finding } from './probe-finding.ts';
export { probeToolCall } from './probe-tool-call.ts';
