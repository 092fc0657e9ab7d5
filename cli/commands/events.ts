import type { Command } from 'commander';
import { allPages } from '../../core/all-pages.ts';
import type { RunEvent } from '../../core/events.ts';
import { describeEvent } from '../../core/render/describe-event.ts';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { Follower } from '../follow.ts';
import { number } from '../numbers.ts';
import { oneLine, output, print, toJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--follow', 'go on printing until the run ends; with --json, as JSON Lines')
    .option('--after <seq>', 'start after this event', number, 0)
    .action(events);
}

async function events(id: string, { follow, after }: { follow?: boolean; after: number }): Promise<void> {
  const client = await connect();
  if (follow) {
    detachOnInterrupt([id]);
    for await (const event of new Follower(client).events(id, after)) {
      process.stdout.write(`${output.json ? toJson(event) : lineOf(event)}\n`);
    }
    return;
  }
  const items = await allPages((query) => client.events(id, { ...query, after: query.after ?? after }));
  print({ items }, () => items.map(lineOf).join('\n'));
}

function lineOf(event: RunEvent): string {
  const time = new Date(event.at).toLocaleTimeString('en-GB');
  return `${String(event.seq).padStart(4)}  ${time}  ${oneLine(describeEvent(event), 200)}`;
}
