import { posix } from 'node:path';
import type { CheckOf } from '../../core/checks/check-definition.ts';
import type { Tried } from '../../core/mutation/judge-mutants.ts';
import { quoteBytes } from '../sandbox/byte-strings.ts';
import { type JobResult, outputText } from '../sandbox/job.ts';
import { chore, remove, resetTo, saveTo } from './chore.ts';
import type { Grader } from './grader.ts';

export interface Code {
  path: string;
  text: string;
  mode: number;
}

export interface Trial {
  /** `late` means that the whole check's time ran out. */
  outcome: Tried['outcome'] | 'late';
  exitCode: number | null;
  ending: string;
  output: string;
}

/** A command hangs once it has taken this many times as long as with no fault, and the margin. */
const hangFactor = 3;
const hangMarginMs = 5000;

const archive = '/tmp/.proctor-workspace.tar';

/** Hidden files at ignored paths would outlast a restore. */
const setAside = `
${saveTo(archive)} || exit
[ ! -d /tests/workspace ] || (cd /tests/workspace && find . ! -type d -exec sh -c 'cd "$0" && rm -f "$@"' "$OLDPWD" {} +)`;

const putBack = `${resetTo(archive)} && rm ${archive}`;

/**
 * Runs a submission's own tests on one version of its code after another, each time from its snapshot. Every step is a
 * numbered job or is guarded by one, so after a restart of the worker the same calls only collect what is done.
 */
export class Trials {
  #count = 0;
  #spentMs = 0;
  readonly #baselineMs = new Map<string, number>();

  constructor(
    private readonly check: CheckOf<'mutation'>,
    private readonly grader: Grader,
    private readonly code: readonly Code[],
  ) {}

  /** The next check gets its hidden files anew. */
  async begin(): Promise<void> {
    await chore(this.grader, 'set-aside', setAside);
    const kept = this.check.scripts?.map((name) => `! -name ${quoteBytes(name)}`).join(' ');
    if (kept) await chore(this.grader, 'hide', `find /tests -mindepth 1 -maxdepth 1 ${kept} -exec rm -rf {} +`);
    else await this.grader.sandbox.empty('/tests');
  }

  /** Puts the working directory back as `begin` found it, with what earlier checks built. */
  end(): Promise<void> {
    return chore(this.grader, 'put-back', putBack);
  }

  /** The first trial must be of the code as it is, since it sets the pace for the others. */
  async run(rewrite: (file: Code) => string): Promise<Trial> {
    const trial = this.#count++;
    await this.#lay(trial, rewrite);
    const { build, run } = this.check;
    const built = build === undefined ? undefined : await this.#step(trial, 'build', build);
    if (!built || built.outcome === 'survived') return this.#step(trial, 'run', run);
    return built.outcome === 'late' ? built : { ...built, outcome: 'unbuilt' };
  }

  /** Build tools and Python tell versions apart by size and time, some only to the second, so each gets a later one. */
  async #lay(trial: number, rewrite: (file: Code) => string): Promise<void> {
    const { sandbox, submission } = this.grader;
    if (!(await this.grader.hasStarted(`${trial}-lay`))) {
      await submission.restoreIn(sandbox);
      const changed = this.code
        .map((file) => ({ file, text: rewrite(file) }))
        .filter(({ file, text }) => text !== file.text);
      await sandbox.upload(
        sandbox.spec.workdir,
        changed.map(({ file: { path, mode }, text }) => ({ kind: 'file', path, mode, content: Buffer.from(text) })),
      );
    }
    const words = (paths: string[]): string => [...new Set(paths)].map((path) => quoteBytes(`./${path}`)).join(' ');
    const paths = this.code.map(({ path }) => path);
    const caches = paths.map((path) => posix.join(posix.dirname(path), '__pycache__'));
    await chore(
      this.grader,
      `${trial}-lay`,
      `${remove}\nremove ${words(caches)} && touch -c -d @$(($(date +%s) + ${trial + 1})) ${words(paths)}`,
    );
  }

  async #step(trial: number, name: 'build' | 'run', command: string): Promise<Trial> {
    const leftMs = Math.max(0, this.check.timeoutSeconds * 1000 - this.#spentMs);
    const hangMs = (this.#baselineMs.get(name) ?? Number.POSITIVE_INFINITY) * hangFactor + hangMarginMs;
    const result = await this.grader.exec(`${trial}-${name}`, { command, timeoutMs: Math.min(leftMs, hangMs) });
    this.#spentMs += result.elapsedMs;
    if (trial === 0) this.#baselineMs.set(name, result.elapsedMs);

    const { ended, exitCode } = result;
    const stopped = leftMs < hangMs ? 'late' : 'hung';
    const outcome = ended === 'timeout' ? stopped : exitCode === 0 ? 'survived' : 'caught';
    return { outcome, exitCode, ending: `"${name}" ${endingOf(result)}`, output: outputText(result) };
  }
}

function endingOf({ ended, exitCode }: JobResult): string {
  if (ended === 'exited') return `exits with ${exitCode}`;
  return { timeout: 'does not end in time', 'output-limit': 'prints too much', killed: 'is killed by a signal' }[ended];
}
