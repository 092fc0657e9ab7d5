import type { Observation } from '../analysis/observation.ts';
import type { Analysis } from '../analysis/options.ts';
import type { Gate, Report } from '../analysis/report.ts';
import type { TreeEntry } from '../file-tree.ts';
import type { Reward } from '../induction/rewards.ts';
import type { Block } from '../render/document.ts';
import type { Measure, RunRecord } from '../run.ts';
import type { RunSpecInput } from '../run-spec.ts';
import type { Task } from '../tasks/task.ts';

/**
 * Task conventions, and a pure analysis of stored runs. `Facts` is what it keeps of one run, `Review` what it keeps of that
 * run's follow-up, and `Findings` its part of the report. All three are stored or sent as JSON.
 */
export interface Study<Options, Facts, Findings, Review = never> {
  /** What its runs must record beyond the usual. */
  measures: readonly Measure[];
  /** Throws an `InputError` for a design that it could not analyse. `tasks` are those that are new to it. */
  check(options: Options, arms: readonly StudyArm[], tasks: readonly Task[], repeats: number): void;
  /** What the reader should know of a design, even before it has run. */
  caveats?(arms: readonly StudyArm[], tasks: readonly Task[], chains?: Chains): string[];
  /** Asked once for each scored run. */
  observe(run: RunRecord): Facts;
  followUp?: FollowUp<Options, Facts, Review>;
  /** What a run is given, as its `carried`, from the follow-ups of the earlier runs of its chain. */
  carry?(reviews: readonly Review[]): unknown;
  /** What a trainer is given of a scored run. `seed` is the experiment's. Null if there is nothing to learn from. */
  groupOf?(run: Pick<RunRecord, 'definition' | 'events'>, recipe: { reward: Reward; seed: number }): object | null;
  analyse(options: Options, evidence: Evidence<Facts, Review>): Conclusion<Findings>;
  render(findings: Findings): Block[];
}

/** Each has the names of tasks that run in that order. */
export type Chains = readonly (readonly string[])[];

export interface StudyArm {
  name: string;
  spec: Partial<RunSpecInput> & { reward?: Reward | undefined };
}

/** A second run, which starts from the work of a scored one. It is the same for every arm, and is not told which that was. */
export interface FollowUp<Options, Facts, Review> {
  /** Null if these options ask for none. */
  spec(options: Options): Omit<RunSpecInput, 'task'> | null;
  /** The folder of its task, from that of the first run's. It must start from the same files. */
  taskFrom(task: Task, files: readonly TreeEntry[]): TreeEntry[];
  isWanted(facts: Facts, options: Options): boolean;
  observe(run: RunRecord): Review;
}

export interface Evidence<Facts, Review> {
  /** One for each planned run. */
  trials: readonly Trial<Facts, Review>[];
  arms: readonly StudyArm[];
  chains?: Chains | undefined;
  analysis: Analysis;
  /** As it is without the study. */
  report: Report;
}

export interface Trial<Facts, Review = never> extends Observation {
  repeat: number;
  round: number;
  /** Null unless it is scored. */
  facts: Facts | null;
  /** Null if none was wanted. Its `facts` are null if infrastructure ended its last attempt, which may have spent `tokens`. */
  followUp: { run: string; facts: Review | null; tokens: number | null } | null;
}

export interface Conclusion<Findings> {
  findings: Findings;
  gate?: Gate;
  warnings?: string[];
}
