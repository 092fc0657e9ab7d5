import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Group } from '../core/studies/support/observe.ts';
import type { RawAnswer } from './scripted-model.ts';

export interface TrainerRequest {
  headers: IncomingHttpHeaders;
  body: { experiment: string; arm: string; round: number; model: string; reward: string; groups: Group[] };
}

/** Serves `script` on loopback as an experiment's trainer. */
export async function serveScriptedTrainer(
  script: (request: TrainerRequest) => RawAnswer | Promise<RawAnswer>,
): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    json(request)
      .then((body) => script({ headers: request.headers, body: body as TrainerRequest['body'] }))
      .then(({ status, headers, body = {} }) => response.writeHead(status, headers).end(JSON.stringify(body)))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/train`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
