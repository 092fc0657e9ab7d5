// Starts both servers as the service does, and reports their process ids.
import { pino } from 'pino';
import { loadConfig } from '../../../infra/config.ts';
import { startPostgres } from '../../../infra/postgres.ts';
import { startTemporal } from '../../../infra/temporal.ts';

const pids = new Map<string, number>();
const write = (line: string): void => {
  const { msg, serverPid } = JSON.parse(line) as { msg: string; serverPid?: number };
  if (serverPid) pids.set(msg, serverPid);
};
const log = pino({ level: 'debug' }, { write });
const config = loadConfig();

await Promise.all([startPostgres(config, log), startTemporal(config, log)]);
process.on('SIGINT', () => console.log('interrupted'));
process.stdin.on('end', () => process.exit()).resume();
console.log(JSON.stringify([...pids.values()]));
