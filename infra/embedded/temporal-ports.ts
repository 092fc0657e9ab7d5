import { randomInt } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import getPort, { clearLockedPorts } from 'get-port';
import { z } from 'zod';

/** Below the ports that the system hands out by itself, which it could give away while the server restarts. */
const range = { from: 20_000, to: 32_000 };

const port = z.int().min(1024).max(65_535);
const temporalPorts = z.object({ grpc: port, ui: port });
export type TemporalPorts = z.infer<typeof temporalPorts>;

/** The data folder's ports of last time where they are free, so that a link to the UI outlives a restart. */
export async function choosePorts(home: string, host: string): Promise<TemporalPorts> {
  const file = join(home, 'temporal-ports.json');
  const last = await readFile(file, 'utf8')
    .then((text) => temporalPorts.parse(JSON.parse(text)))
    .catch(() => null);

  // get-port would otherwise pass over the ports that it gave this process before.
  clearLockedPorts();
  const ports = { grpc: await freePort(host, last?.grpc), ui: await freePort(host, last?.ui) };
  if (ports.grpc !== last?.grpc || ports.ui !== last.ui) await writeFile(file, `${JSON.stringify(ports)}\n`);
  return ports;
}

/** Others are tried at random, so that data folders that start at the same moment do not choose alike. */
function freePort(host: string, preferred: number | undefined): Promise<number> {
  const others = Array.from({ length: 20 }, () => randomInt(range.from, range.to));
  return getPort({ host, port: preferred ? [preferred, ...others] : others });
}
