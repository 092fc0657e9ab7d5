export interface Figure {
  name: string;
  value: number;
  /** A ratio has "×", and a count has none. */
  unit?: string;
  atMost?: number;
  atLeast?: number;
}

export interface Options {
  /** Takes the place of the part's own number of runs, for trying it out. */
  runs?: number;
  /** The steps to measure; all by default. */
  only?: string[];
}

/** One file in parts/, listed in main.ts. */
export interface Part {
  name: string;
  about: string;
  /** What `--only` can choose among. */
  steps?: string[];
  /** Throws if the work that it timed was not really done. */
  measure(options: Options): Promise<Figure[]>;
}
