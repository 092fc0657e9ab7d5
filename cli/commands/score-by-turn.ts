import type { Command } from 'commander';
import { formatPercent } from '../../core/render/run-figures.ts';
import type { ScoreByTurn } from '../../core/score-by-turn.ts';
import { connect } from '../connect.ts';
import { detachOnInterrupt } from '../detach.ts';
import { exitCodes, note, print, table } from '../output.ts';
import { watch } from '../runs/watch.ts';

export function define(command: Command): void {
  command
    .argument('<run>')
    .option('--detach', 'print what is graded so far, and do not wait for the rest')
    .action(async (id: string, { detach }: { detach?: boolean }) => {
      const client = await connect();
      let report = await client.scoreByTurn(id, { start: true });
      if (!detach && report.state !== 'finished') {
        note(`${report.gradedBy}: grading ${new Set(report.points.map(({ snapshot }) => snapshot)).size} snapshots`);
        detachOnInterrupt([report.gradedBy]);
        await watch(client, [await client.run(report.gradedBy)]);
        // The service may have restarted meanwhile, at another address.
        report = await (await connect()).scoreByTurn(id);
      }
      print(report, formatReport);
      if (detach || report.points.every(({ percent }) => percent !== null)) return;
      note(`proctor: the grading was cut short; see why with: proctor show ${report.gradedBy}`);
      process.exitCode = exitCodes.infrastructure;
    });
}

function formatReport({ points }: ScoreByTurn): string {
  const rows = points.map(({ turn, session, percent, won, lost }, index) => [
    turn,
    session ?? (index === 0 ? '(start)' : '(merge)'),
    percent === null ? 'not graded' : formatPercent(percent),
    won.join(', '),
    lost.join(', '),
  ]);
  return table([['TURN', 'SESSION', 'SCORE', 'WON', 'LOST'], ...rows]);
}
