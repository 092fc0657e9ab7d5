import { note } from '../../cli/output.ts';
import { timeDockerExec } from '../docker-exec.ts';
import type { Part } from '../part.ts';
import { mean, median } from '../samples.ts';
import { withService } from '../service.ts';
import { type TimedTurn, timesOf, timeTurns } from '../timed-turns.ts';

const turnsPerRun = 210;
const execsPerRun = 30;

/** One turn is too noisy to compare, so "turn 10" is the turns from 6 to 15, and likewise "turn 200". */
function medianAround(turn: number, runs: TimedTurn[][]): number {
  return median(runs.flatMap((run) => timesOf(run.slice(turn - 5, turn + 5))));
}

export const turns: Part = {
  name: 'turns',
  about: 'the overhead of a turn, against a docker exec',
  measure: ({ runs: rounds = 3 }) =>
    withService(async (client) => {
      // A cold process would make turn 10 look slow, and so flatter turn 200.
      const { image } = await timeTurns(client, 100);
      const runs: TimedTurn[][] = [];
      const execs: number[] = [];
      for (let round = 1; round <= rounds; round += 1) {
        note(`  run ${round} of ${rounds}`);
        execs.push(...(await timeDockerExec(image, execsPerRun)));
        runs.push((await timeTurns(client, turnsPerRun)).turns);
      }
      const [plain, judged] = [timesOf(runs.flat()), timesOf(runs.flat(), true)];
      const [early, late] = [medianAround(10, runs), medianAround(200, runs)];
      return [
        { name: 'a turn, mean', value: mean(plain), unit: 'ms' },
        { name: 'a turn, median', value: median(plain), unit: 'ms' },
        { name: 'a turn and a checkpoint, mean', value: mean(judged), unit: 'ms' },
        { name: 'a docker exec, mean', value: mean(execs), unit: 'ms' },
        { name: 'a docker exec, median', value: median(execs), unit: 'ms' },
        { name: 'turn 10, median', value: early, unit: 'ms' },
        { name: 'turn 200, median', value: late, unit: 'ms' },
        { name: 'turn / docker exec, means', value: mean(plain) / mean(execs), unit: '×', atMost: 0.5 },
        { name: 'turn 200 / turn 10', value: late / early, unit: '×', atMost: 1.5 },
      ];
    }),
};
