export interface Job {
  /** Letters, digits, dots, dashes and underscores. A sandbox starts each id once. */
  id: string;
  command: string;
  stdin?: Uint8Array;
  env?: Record<string, string>;
  timeoutMs: number;
  /** How much output to keep, half from its start and half from its end. */
  keepBytes?: number;
  /** Aborting stops the wait and leaves the job running. */
  signal?: AbortSignal;
  /** Called once if the job is still running after a moment. */
  onSlow?: () => void;
}

export interface JobResult {
  /** Null unless the job `exited`. */
  exitCode: number | null;
  ended: 'exited' | 'timeout' | 'output-limit' | 'killed';
  head: Buffer;
  /** Empty unless the output was cut. */
  tail: Buffer;
  outputBytes: number;
  elapsedMs: number;
}

/** A job's stdout and stderr as text that Postgres accepts, with a marker where bytes were left out. */
export function outputText({ head, tail, outputBytes }: JobResult): string {
  const omitted = outputBytes - head.length - tail.length;
  const text = omitted > 0 ? `${head}\n[${omitted} bytes omitted]\n${tail}` : head.toString();
  return text.replaceAll('\0', '\uFFFD');
}
