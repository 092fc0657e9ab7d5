import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { isOpen } from '../../core/schedules/night.ts';
import type { TestService } from './service.ts';

/** Half a year away, for a schedule that is only to be triggered. */
export const yearly = `0 3 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

export const webhookSecret = 'path-that-is-a-secret';

/** A webhook on loopback, which answers with each of `statuses` once and then with 200. */
export async function serveWebhook(statuses: number[] = []) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({ path: request.url, ...((await json(request)) as object) });
    response.writeHead(statuses[calls.length - 1] ?? 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${webhookSecret}`, calls };
}

export function nightWhen(service: TestService, schedule: string, number: number, holds) {
  const look = async () => {
    const night = (await service.client.schedules.nights(schedule)).items.find((night) => night.number === number);
    return night && holds(night) && night;
  };
  return vi.waitUntil(look, { timeout: 110_000, interval: 200 });
}

export const nightClosed = (service: TestService, schedule: string, number: number) =>
  nightWhen(service, schedule, number, (night) => !isOpen(night));
