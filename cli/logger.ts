import { type Logger, pino } from 'pino';
import { note } from './output.ts';

/** JSON lines on stderr, or plain ones for a person at a terminal. `onMessage` hears each that is not about a run. */
export function createLogger(level: string, onMessage: (message: string) => void): Logger {
  const write = (line: string): void => {
    const { runId, msg, err }: { runId?: string; msg: string; err?: { message?: string } } = JSON.parse(line);
    const message = [runId, msg, err?.message].filter(Boolean).join(': ');
    if (!runId) onMessage(message);
    if (process.stderr.isTTY) note(message);
    else process.stderr.write(line);
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, formatters, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}
