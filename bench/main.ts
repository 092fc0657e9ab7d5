import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, stopService } from '../cli/connect.ts';
import { note, table } from '../cli/output.ts';
import { messageOf } from '../core/errors.ts';
import { loadConfig } from '../infra/config.ts';
import { timeDockerExec } from './docker-exec.ts';
import { type FirstBytes, timeFirstBytes } from './first-byte.ts';
import { type TimedTurn, timeTurns } from './turns.ts';

const rounds = 3;
const turns = 210;
const execsPerRound = 30;
const gatewayMs = 5;
/** One turn is too noisy to compare, so "turn 10" is the turns from 6 to 15, and likewise "turn 200". */
const around = (turn: number) => (run: TimedTurn[]) => timesOf(run.slice(turn - 5, turn + 5));

/** A checkpoint is a model call of its own, so the turns that have one are reported apart. */
function timesOf(run: TimedTurn[], judged = false): number[] {
  return run.filter((turn) => turn.judged === judged).map(({ ms }) => ms);
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

async function measure(): Promise<{ runs: TimedTurn[][]; execs: number[]; firstBytes: FirstBytes }> {
  const home = await mkdtemp(join(tmpdir(), 'proctor-bench-'));
  Object.assign(process.env, { PROCTOR_HOME: home, PROCTOR_PORT: '0', PROCTOR_SANDBOX: 'docker', PROCTOR_URL: '' });
  const config = loadConfig();
  const client = await connect(config);
  try {
    // A cold process would make turn 10 look slow, and so flatter turn 200.
    note('warming up');
    const { image } = await timeTurns(client, 100);
    const runs: TimedTurn[][] = [];
    const execs: number[] = [];
    for (let round = 1; round <= rounds; round += 1) {
      note(`round ${round} of ${rounds}`);
      execs.push(...(await timeDockerExec(image, execsPerRound)));
      runs.push((await timeTurns(client, turns)).turns);
    }
    note('an external agent');
    return { runs, execs, firstBytes: await timeFirstBytes(client) };
  } finally {
    await stopService(client, config);
    await rm(home, { recursive: true });
  }
}

try {
  const { runs, execs, firstBytes } = await measure();
  const [early, late] = [runs.flatMap(around(10)), runs.flatMap(around(200))];
  const [plain, judged] = [timesOf(runs.flat()), timesOf(runs.flat(), true)];
  const samples = {
    'one turn': plain,
    'a turn and a checkpoint': judged,
    'one docker exec': execs,
    'turn 10': early,
    'turn 200': late,
    'first byte, direct': firstBytes.direct,
    'first byte, by the gateway': firstBytes.relayed,
  };
  const added = median(firstBytes.relayed) - median(firstBytes.direct);
  const ratios = [
    { name: 'turn / docker exec (means)', ratio: mean(plain) / mean(execs), most: 1 },
    { name: 'turn 200 / turn 10 (medians)', ratio: median(late) / median(early), most: 1.5 },
    { name: `added by the gateway / ${gatewayMs} ms (medians)`, ratio: added / gatewayMs, most: 1 },
  ];
  const times = Object.entries(samples).map(([name, ms]) => [
    name,
    mean(ms).toFixed(1),
    median(ms).toFixed(1),
    ms.length,
  ]);
  const verdicts = ratios.map(({ name, ratio, most }) => [
    name,
    ratio.toFixed(2),
    most.toFixed(1),
    ratio <= most ? 'PASS' : 'FAIL',
  ]);
  console.log(
    `Docker, with an instant scripted model, on ${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n`,
  );
  console.log(`${table([['', 'MEAN MS', 'MEDIAN MS', 'SAMPLES'], ...times])}\n`);
  console.log(table([['', 'RATIO', 'AT MOST', ''], ...verdicts]));
  process.exitCode = ratios.every(({ ratio, most }) => ratio <= most) ? 0 : 1;
} catch (error) {
  note(`bench: ${messageOf(error)}`);
  process.exitCode = 3;
}
