import type { Command } from 'commander';
import type { Client } from '../../api/client.ts';
import { allPages } from '../../core/all-pages.ts';
import { InputError } from '../../core/errors.ts';
import { eventsOfType } from '../../core/events.ts';
import { quote, suggest } from '../../core/parse.ts';
import type { Run } from '../../core/run.ts';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { print, safe } from '../output.ts';
import { formatRun } from '../runs/format.ts';
import { watch } from '../runs/watch.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--wait', 'show live progress until it ends')
    .option('--check <id>', "only this check's verdict, and what it printed")
    .action(async (id: string, { wait, check }: { wait?: boolean; check?: string }) => {
      const client = await connect();
      let run = await client.run(id);
      if (wait && !run.endedAt) {
        detachOnInterrupt([id]);
        [run = run] = await watch(client, [run]);
      }
      if (check === undefined) print(run, formatRun);
      else await showCheck(client, run, check);
    });
}

async function showCheck(client: Client, run: Run, id: string): Promise<void> {
  const ids = run.checks.map((each) => each.id);
  const check = run.checks[ids.indexOf(id)];
  if (!check) {
    const advice = ids.length > 0 ? suggest(id, ids) : 'it has not been graded';
    throw new InputError(`run ${run.id} has no verdict on a check ${quote(id)}; ${advice}`);
  }
  const events = await allPages((query) => client.events(run.id, query));
  const output = eventsOfType(events, 'check').findLast((event) => event.check.id === id)?.output ?? '';
  print({ ...check, output }, () => safe(`${id}  ${check.status}  ${check.detail}\n\n${output}`.trimEnd()));
}
