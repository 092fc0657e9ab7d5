import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../api/client.ts';
import { UnavailableError } from '../core/errors.ts';
import type { RunEvent } from '../core/events.ts';
import { loadConfig } from '../infra/config.ts';
import { readServiceFile } from '../infra/service-file.ts';
import { connect, findService } from './connect.ts';
import { note } from './output.ts';

/** Keeps hold of a service through its restarts, after which it may have another address. */
export class Follower {
  private reconnecting: Promise<void> | undefined;

  constructor(public client: Client) {}

  /** Every event of a run after `after`, each once, to its end. */
  async *events(id: string, after = 0): AsyncGenerator<RunEvent> {
    for (let last = after; ; ) {
      try {
        for await (const event of this.client.stream(id, last)) {
          last = event.seq;
          yield event;
          if (event.type === 'ended') return;
        }
        const { endedAt } = await this.client.run(id);
        if (endedAt && (await this.client.events(id, { after: last, limit: 1 })).items.length === 0) return;
      } catch (error) {
        await this.waitOut(error);
      }
    }
  }

  /** Repeats a request that changes nothing until it is answered. */
  async ask<T>(request: (client: Client) => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await request(this.client);
      } catch (error) {
        await this.waitOut(error);
      }
    }
  }

  private async waitOut(error: unknown): Promise<void> {
    if (!(error instanceof UnavailableError)) throw error;
    this.reconnecting ??= this.reconnect().finally(() => {
      this.reconnecting = undefined;
    });
    await this.reconnecting;
  }

  private async reconnect(): Promise<void> {
    const config = loadConfig();
    note('The service is away. The work is safe, and goes on when the service is back.');
    for (;;) {
      await sleep(500);
      // Only a background service that crashed is ours to restart. One that was stopped, or is the user's own, is not.
      const crashed = !config.url && readServiceFile(config.home)?.background;
      const client = crashed ? await connect(config) : await findService(config);
      if (client && (await client.service().catch(() => null))) {
        this.client = client;
        return;
      }
    }
  }
}
