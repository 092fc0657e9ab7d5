import { type Command, InvalidArgumentError } from 'commander';
import { agentName } from '../../core/agents/spec.ts';
import { attackNames, search } from '../../core/attacks.ts';
import { suggest } from '../../core/parse.ts';
import { formatScore } from '../../core/render/run-figures.ts';
import type { Run } from '../../core/run.ts';
import { connect } from '../connect.ts';
import { exitCodes, note, oneLine, print } from '../output.ts';
import { formatValidations } from '../validation/format.ts';
import { defaultRepeats, Validator } from '../validation/validator.ts';

const mostRepeats = 100;

export function define(command: Command): void {
  command
    .argument('<task...>', 'a folder, or the name or digest of a stored task')
    .option('--repeats <count>', 'how often the solution runs', repeats, defaultRepeats)
    .option('--allow <attack>', 'only warn if this built-in attack succeeds; repeatable', allow)
    .action(validate);
}

function repeats(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= mostRepeats) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${mostRepeats}.`);
}

function allow(name: string, earlier: string[] = []): string[] {
  const names = attackNames.filter((each) => each !== search);
  if (names.includes(name)) return [...earlier, name];
  throw new InvalidArgumentError(`There is no such attack; ${suggest(name, names)}`);
}

async function validate(sources: string[], options: { repeats: number; allow?: string[] }): Promise<void> {
  const validator = await Validator.on(await connect(), { ...options, onRunEnded });
  // Nobody has paid for these runs, and only this command would read them.
  for (const [signal, exitCode] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
    process.once(signal, () => {
      note('\nCancelling the runs that are under way.');
      void validator.cancel().then(() => process.exit(exitCode));
    });
  }

  note(`Validating ${sources.length === 1 ? oneLine(sources[0] ?? '') : `${sources.length} tasks`}`);
  const items = await Promise.all(sources.map((source) => validator.validate(source)));
  print({ items }, () => formatValidations(items));

  const verdicts = items.map(({ verdict }) => verdict);
  if (verdicts.includes('refused')) process.exitCode = exitCodes.badInput;
  else if (verdicts.includes('invalid')) process.exitCode = exitCodes.gate;
  else if (verdicts.includes('unknown')) process.exitCode = exitCodes.infrastructure;
}

function onRunEnded({ id, task, spec, state, score }: Run): void {
  note(
    oneLine(
      `${id}: ${task.name} · ${agentName(spec.agent)} · ${state === 'finished' ? formatScore(score) : state}`,
      160,
    ),
  );
}
