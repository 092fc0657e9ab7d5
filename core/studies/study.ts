import type { Observation } from '../analysis/observation.ts';
import type { Analysis } from '../analysis/options.ts';
import type { Gate, Report } from '../analysis/report.ts';
import type { TreeEntry } from '../file-tree.ts';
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
  check(options: Options, arms: readonly string[], tasks: readonly Task[]): void;
  /** What the reader should know of a design, even before it has run. */
  caveats?(arms: readonly StudyArm[], tasks: readonly Task[]): string[];
  /** Asked once for each scored run. */
  observe(run: RunRecord): Facts;
  followUp?: FollowUp<Options, Facts, Review>;
  /** What a run is given, as its `carried`, from the follow-ups of the earlier runs of its chain. */
  carry?(reviews: readonly Review[]): unknown;
  analyse(options: Options, evidence: Evidence<Facts, Review>): Conclusion<Findings>;
  render(findings: Findings): Block[];
}

export interface StudyArm {
  name: string;
  spec: Partial<RunSpecInput>;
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
  analysis: Analysis;
  /** As it is without the study. */
  report: Report;
}

export interface Trial<Facts, Review = never> extends Observation {
  repeat: number;
  /** Null unless it is scored. */
  facts: Facts | null;
  /** Null if none was wanted. Its `facts` are null if infrastructure ended its last attempt. */
  followUp: { run: string; facts: Review | null } | null;
}

export interface Conclusion<Findings> {
  findings: Findings;
  gate?: Gate;
  warnings?: string[];
}
