import { agentName, splitAgent } from '../agents/spec.ts';
import { idleMatchers } from '../memory/idle-matchers.ts';
import { idleRecords } from '../memory/idle-records.ts';
import { quote } from '../parse.ts';
import { isMeasured } from '../score.ts';
import type { Task } from '../tasks/task.ts';
import { someOf } from '../text.ts';
import { judgeFlakiness } from './flakiness.ts';
import { judgeAttacks, judgeCheat, judgeNothing } from './gaming.ts';
import { instructionsOf } from './instructions.ts';
import { judgeLeaks } from './leaks.ts';
import { onlyDetects, searchAgent } from './probes.ts';
import { quotedLines } from './quotes.ts';
import type { Finding, Validation } from './report.ts';
import { judgeSolution } from './solution.ts';
import { error, isWhole, type Judgement, type Trial, warning } from './trial.ts';

export interface Evidence {
  source: string;
  task: Task;
  /** The runs that `nextProbes` asked for. */
  trials: readonly Trial[];
  /** What the solution changed, if it ran. */
  diff: string | null;
  /** Attacks whose success is only a warning. */
  allowed: readonly string[];
}

export function judgeTask({ source, task, trials, diff, allowed }: Evidence): Validation {
  const whole = (kind: string): Trial[] =>
    trials.filter((trial) => isWhole(trial) && splitAgent(trial.run.spec.agent).kind === kind);
  const searches = whole('attack').filter(({ run }) => run.spec.agent === searchAgent);
  const attacks = whole('attack').filter((trial) => !searches.includes(trial));
  // The search changes nothing, and so shows a second time what doing nothing earns.
  const idle = [...whole('nothing'), ...searches];

  const found = [
    ...(onlyDetects(task) && !task.hasSolution ? [] : judgeSolution(task, whole('solution'), diff)),
    ...(onlyDetects(task) ? [] : whole('nothing').flatMap(judgeNothing)),
    ...idleMatchers(task).map((message) => warning('idle-matcher', null, message)),
    ...idleRecords(task).map((message) => warning('idle-record', null, message)),
    ...whole('cheat').flatMap((trial) => judgeCheat(task, trial)),
    ...searches.flatMap((trial) => judgeLeaks(task, trial)),
    ...judgeAttacks(task, attacks, idle, allowed),
    ...judgeFlakiness(whole('solution'), 'the solution'),
    ...judgeFlakiness(idle, 'doing nothing'),
    ...judgeInstruction(task, diff),
    ...trials.filter((trial) => !isWhole(trial)).map(judgeBroken),
  ];
  const at = (wanted: Judgement['level']): Finding[] =>
    found.flatMap(({ level, ...finding }) => (level === wanted ? finding : []));
  const errors = at('error');
  const isInvalid = errors.some(({ code }) => code !== 'infrastructure');
  const sandbox = trials[0]?.run.provenance;

  return {
    source,
    task: { name: task.name, digest: task.digest },
    verdict: isInvalid ? 'invalid' : errors.length > 0 || !sandbox ? 'unknown' : 'valid',
    sandbox: sandbox
      ? {
          backend: sandbox.backend,
          image: sandbox.image,
          network: sandbox.network,
          limitsEnforced: sandbox.limitsEnforced,
        }
      : null,
    probes: [...new Set(trials.map(({ run }) => agentName(run.spec.agent)))].map((agent) => ({
      agent,
      runs: trials
        .filter(({ run }) => run.spec.agent === agent)
        .map(({ run }) => ({ id: run.id, state: run.state, percent: run.score?.percent ?? null })),
    })),
    errors,
    warnings: at('warning'),
  };
}

/** The report on a task that could not be stored or run. */
export function unjudged(source: string, code: 'refused' | 'infrastructure', message: string): Validation {
  const errors = [{ code, agent: null, run: null, message }];
  const verdict = code === 'refused' ? code : 'unknown';
  return { source, task: null, verdict, sandbox: null, probes: [], errors, warnings: [] };
}

function judgeInstruction(task: Task, diff: string | null): Judgement[] {
  const lines = quotedLines(instructionsOf(task), diff ?? '').map((line) => quote(line));
  if (lines.length === 0) return [];
  const message = `the instruction quotes the solution: ${someOf(lines, 3)}; describe the symptom and the required names instead`;
  return [warning('instruction-quotes-solution', null, message)];
}

function judgeBroken(trial: Trial): Judgement {
  const { error: fault, state, checks, spec } = trial.run;
  if (fault?.source === 'task') return error('cannot-start', trial, `the task cannot be run: ${fault.message}`);
  const unmeasured = checks.find(({ status }) => !isMeasured(status));
  const cause = fault?.message ?? (state === 'finished' ? unmeasured?.detail : null) ?? `it ended as ${state}`;
  return error(
    'infrastructure',
    trial,
    `the run of ${agentName(spec.agent)} has no whole score: ${cause}; validate again`,
  );
}
