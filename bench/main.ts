import { Argument, Command, InvalidArgumentError } from 'commander';
import { exitCodes, note, output, print } from '../cli/output.ts';
import { messageOf } from '../core/errors.ts';
import type { Options, Part } from './part.ts';
import { candidates } from './parts/candidates.ts';
import { dashboard } from './parts/dashboard.ts';
import { gateway } from './parts/gateway.ts';
import { growth } from './parts/growth.ts';
import { peers } from './parts/peers.ts';
import { sessions } from './parts/sessions.ts';
import { start } from './parts/start.ts';
import { turns } from './parts/turns.ts';
import { describeMachine, exitCodeOf, judged, type PartResult, renderReport } from './report.ts';

const parts: Part[] = [start, turns, gateway, candidates, dashboard, peers, growth, sessions];

function count(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 9999.');
}

function stepsIn(text: string): string[] {
  const known = parts.flatMap(({ steps = [] }) => steps);
  const steps = text.split(',');
  if (steps.every((step) => known.includes(step))) return steps;
  throw new InvalidArgumentError(`It must be some of ${known.join(', ')}, separated by commas.`);
}

async function measure(part: Part, options: Options): Promise<PartResult> {
  const { name, about } = part;
  note(`${name}: ${about}`);
  try {
    return { name, figures: (await part.measure(options)).map(judged), error: null };
  } catch (error) {
    note(`${name} failed: ${messageOf(error)}`);
    return { name, figures: [], error: messageOf(error) };
  }
}

const program = new Command('npm run bench --')
  .description('Measures Proctor, and exits with 1 if a figure misses its bound.')
  .addArgument(new Argument('[parts...]', 'all of them by default').choices(parts.map(({ name }) => name)))
  .option('--runs <n>', 'make a part this small, to try it out', count)
  .option('--only <steps>', 'measure only these steps of peers or growth, such as proctor,harbor', stepsIn)
  .option('--json', 'print one JSON document on stdout')
  .addHelpText('after', ['\nParts:', ...parts.map(({ name, about }) => `  ${name.padEnd(12)}${about}`)].join('\n'))
  .exitOverride(({ exitCode }) => process.exit(exitCode && exitCodes.badInput))
  .parse();

const { json = false, ...options } = program.opts<Options & { json?: boolean }>();
output.json = json;
const chosen = parts
  .filter(({ name }) => program.args.length === 0 || program.args.includes(name))
  .filter(({ steps }) => options.only?.some((step) => steps?.includes(step)) ?? true);
if (chosen.length === 0) program.error('error: none of these parts has a step that --only names');
const report = { machine: describeMachine(), parts: [] as PartResult[] };
for (const part of chosen) report.parts.push(await measure(part, options));
print(report, renderReport);
process.exitCode = exitCodeOf(report);
