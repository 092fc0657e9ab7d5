export interface Job {
  /** Empty, for the harness's input and results. */
  folder: string;
  runs: number;
  baseUrl: string;
  image: string;
}

export interface PreparedJob {
  /** The part that is timed: from the harness's command until none of its processes and containers is left. */
  run(): Promise<unknown>;
  /** Whether each run passed, by the harness's own results. A run that was not graded is left out. */
  verdicts(): Promise<boolean[]>;
}

export type Harness = (job: Job) => Promise<PreparedJob>;
