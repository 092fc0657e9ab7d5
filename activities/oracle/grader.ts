import type { CheckRecord, CheckStatus, Flag, TestOutcome } from '../../core/check.ts';
import type { CheckDefinition, CheckOf } from '../../core/checks/check-definition.ts';
import type { Claim, TriedClaim } from '../../core/findings/claim.ts';
import type { FixFacts } from '../../core/findings/judge-fix.ts';
import { hashOf } from '../../core/fingerprint.ts';
import type { CheckedCandidate, JudgedProposal } from '../../core/induction/candidates.ts';
import { formatBytes, limits } from '../../core/limits.ts';
import type { HttpExchange } from '../../core/stack/outcome.ts';
import { type Job, type JobResult, outputText } from '../sandbox/job.ts';
import { type Sandbox, SandboxBrokenError } from '../sandbox/sandbox.ts';
import type { Account } from './account.ts';
import type { Submission } from './submission.ts';

export interface Verdict {
  status: Exclude<CheckStatus, 'SKIPPED' | 'INFRA'>;
  detail: string;
  /** The fraction of the weight that is earned, where that is neither all nor none. */
  share?: number;
  reason?: CheckRecord['reason'];
  tests?: CheckRecord['tests'];
  evidence?: CheckRecord['evidence'];
  build?: CheckRecord['build'];
  output?: string;
  cases?: [id: string, outcome: TestOutcome][];
  rewards?: Record<string, number>;
  flags?: Flag[];
  exchanges?: HttpExchange[];
  fix?: FixFacts;
  claims?: TriedClaim[];
  candidates?: CheckedCandidate[];
  proposals?: JudgedProposal[];
}

/** A check kind is one function of this shape, in one file of `kinds/`. */
export type Grade<Kind extends CheckDefinition['kind']> = (check: CheckOf<Kind>, grader: Grader) => Promise<Verdict>;

export interface Evidence {
  exitCode: number;
  output: string;
  /** Whether the middle of the output was left out, for its length. */
  isOutputCut: boolean;
  /** The files that the command was to write, each null if it is not there. */
  files: (Buffer | null)[];
}

/** What a check may need of its run, beside the work. */
export interface Occasion {
  /** Installs the hidden files again. */
  layTests(): Promise<void>;
  claims(): Claim[];
  account(): Promise<Account>;
  /** A file of tests/, read on the worker. */
  hiddenText(path: string): Promise<string>;
  /** How many candidates the run was to draw. */
  samples: number;
}

/** The grading sandbox, as one check sees it. */
export class Grader {
  constructor(
    readonly sandbox: Sandbox,
    readonly submission: Submission,
    private readonly job: string,
    private readonly signal: AbortSignal,
    readonly occasion: Occasion,
  ) {}

  /** For a check that is made of others, each of which needs jobs of its own. */
  part(name: string): Grader {
    return new Grader(this.sandbox, this.submission, `${this.job}.${name}`, this.signal, this.occasion);
  }

  /** Runs a command once for each `name` in this check. After a restart of the worker, it only collects the result. */
  exec(name: string, job: Omit<Job, 'id' | 'signal'>): Promise<JobResult> {
    return this.sandbox.run({ ...job, id: `${this.job}.${name}`, signal: this.signal });
  }

  /** The result of a command that has been run. */
  collect(name: string): Promise<JobResult> {
    return this.exec(name, { command: 'exit 1', timeoutMs: 60_000, keepBytes: limits.outputBytes });
  }

  /** Keeps what `work` gives as a job's output, so that a restart of the worker does not lose it. */
  async once<Json>(name: string, work: () => Promise<Json>): Promise<Json> {
    const stdin = (await this.hasStarted(name)) ? undefined : Buffer.from(JSON.stringify(await work()));
    const kept = await this.exec(name, { command: 'cat', stdin, timeoutMs: 60_000, keepBytes: limits.outputBytes });
    try {
      return JSON.parse(kept.head.toString());
    } catch {
      throw new SandboxBrokenError(`the sandbox's record of the check's ${name} was overwritten`);
    }
  }

  hasStarted(name: string): Promise<boolean> {
    return this.sandbox.hasStarted(`${this.job}.${name}`);
  }

  /** Twelve letters that a submission cannot foresee, and that are the same after a restart of the worker. */
  secretWord(purpose: string): string {
    const digits = [...hashOf([this.job, purpose]).slice(0, 12)];
    return digits.map((digit) => 'bcdfghklmnprstvw'[Number.parseInt(digit, 16)]).join('');
  }

  /**
   * Runs the check's command, and lets `judge` decide if it ended by itself. The files that it `writes` are removed
   * first, so that neither the submission nor an earlier check can have planted them.
   */
  async run(
    check: Exclude<Extract<CheckDefinition, { run: string }>, { kind: 'fix' }>,
    writes: string[],
    judge: (evidence: Evidence) => Verdict | Promise<Verdict>,
  ): Promise<Verdict> {
    const { sandbox } = this;
    for (const [index, path] of writes.entries()) {
      const command = 'rm -rf -- "$FILE" && mkdir -p -- "$(dirname -- "$FILE")"';
      const cleared = await this.exec(`clear-${index}`, { command, env: { FILE: path }, timeoutMs: 60_000 });
      if (cleared.exitCode !== 0)
        return { status: 'FAIL', detail: `${path} could not be cleared`, output: outputText(cleared) };
    }

    const timeoutMs = check.timeoutSeconds * 1000;
    const result = await this.exec('run', { command: check.run, timeoutMs, keepBytes: limits.reportBytes });
    const { ended, exitCode } = result;
    const output = outputText(result);
    const fail = (detail: string, reason?: Verdict['reason']): Verdict => ({ status: 'FAIL', detail, reason, output });
    if (ended === 'timeout') return fail(`stopped at the check's limit of ${check.timeoutSeconds} s`, ended);
    if (ended === 'output-limit') return fail(`stopped for printing ${formatBytes(limits.outputBytes)}`, ended);
    if (exitCode === null) return fail('killed by a signal', 'killed');
    if (exitCode === check.notAttemptedExit) {
      return { status: 'NOT_ATTEMPTED', detail: `exit code ${exitCode}: there is nothing to check`, output };
    }

    const files: Evidence['files'] = [];
    for (const path of writes) {
      const file = await sandbox.readFile(path, limits.reportBytes);
      if (file.kind === 'too-large') return fail(`${path} is over the limit of ${formatBytes(limits.reportBytes)}`);
      files.push(file.kind === 'file' ? file.content : null);
    }
    return { output, ...(await judge({ exitCode, output, isOutputCut: result.tail.length > 0, files })) };
  }
}
