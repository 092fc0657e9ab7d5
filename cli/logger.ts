import { type Logger, pino } from 'pino';
import { note } from './output.ts';

/** JSON lines on stderr, or plain ones for a person at a terminal. `onMessage` hears each message as well. */
export function createLogger(level: string, onMessage: (message: string) => void): Logger {
  const write = (line: string): void => {
    const { msg, err }: { msg: string; err?: { message?: string } } = JSON.parse(line);
    const message = [msg, err?.message].filter(Boolean).join(': ');
    onMessage(message);
    if (process.stderr.isTTY) note(message);
    else process.stderr.write(line);
  };
  return pino({ level, base: undefined }, { write });
}
