export type RejectionReason =
  | 'merge'
  | 'root'
  | 'no-tests'
  | 'no-source'
  | 'submodule'
  | 'exists'
  | 'unsupported'
  | 'setup-failed'
  | 'no-report'
  | 'dependencies'
  | 'no-fail-to-pass'
  | 'solution-fails'
  | 'infrastructure';

/** Why a commit does not make a task. It ends the work on that commit, and on no other. */
export class Rejection extends Error {
  override readonly name: string = 'Rejection';

  constructor(
    readonly reason: RejectionReason,
    detail: string,
    /** The run that shows it, and the end of what its command printed. */
    readonly evidence: { run: string; output: string } | null = null,
  ) {
    super(detail);
  }
}
