const KiB = 1024;
const MiB = 1024 * KiB;

/** Every stated limit. `docs/limits.md` explains them to users, and a test keeps the two in step. */
export const limits = {
  /** A task folder, unpacked. */
  taskBytes: 100 * MiB,
  taskFiles: 20_000,
  /** A command agent's folder, unpacked. */
  agentBytes: 512 * MiB,
  agentFiles: 50_000,
  /** A JSON request, which bounds a run spec and its `files`. */
  requestBytes: 4 * MiB,
  interventionCharacters: 32 * KiB,
  /** What is kept of one command's output: its first and last halves. */
  outputKeptBytes: 32 * KiB,
  /** A command that prints this much is stopped. */
  outputBytes: 64 * MiB,
  /** With `error_line_extraction`, a command's output is shortened to this, after this much of it is searched. */
  outputShownCharacters: 10_000,
  outputSearchedBytes: 4 * MiB,
  /** The largest file that the `edit` tool changes. */
  editBytes: 4 * MiB,
  /** What a follow-up is shown of the patch that it is about. */
  patchShownBytes: 128 * KiB,
  /** What the dashboard shows of a patch, and the largest file that it shows. */
  changesShownBytes: MiB,
  fileShownBytes: MiB,
  /** How many of a reviewer's claims have their scripts run. */
  claimsTried: 30,
  /** The candidates of one run, and the code of each. */
  candidates: 400,
  candidateBytes: 32 * KiB,
  /** The training examples of an induction task, and likewise its held-out ones. */
  splitExamples: 64,
  splitBytes: 16 * KiB,
  /** A test report or a reward file. */
  reportBytes: 16 * MiB,
  /** What one log of `cargo test` may announce. */
  cargoTests: 200_000,
  cargoPrograms: 10_000,
  /** A submission's own Compose stack, and the source-only copy that it is built from. */
  stackServices: 16,
  stackNetworks: 4,
  stackMounts: 64,
  stackSourceBytes: 128 * MiB,
  /** One scenario of an `http` check: its requests, all their bodies both ways, and the time for each. */
  scenarioRequests: 1000,
  scenarioBytes: MiB,
  requestSeconds: 20,
  /** A workspace, without its ignored paths. */
  snapshotBytes: 512 * MiB,
  snapshotFiles: 100_000,
  /** A result folder, and each JSON file in it. */
  resultBytes: 1024 * MiB,
  resultTextBytes: 256 * MiB,
  resultFiles: 10_000,
  /** A host variable's value that is shorter than this is not taken for a secret. */
  secretCharacters: 8,
  /** How often a stateful run begins again after losing its sandbox. */
  restarts: 2,
  /** Applies when neither the spec nor the task limits turns. */
  sessionTurns: 400,
  plannerTurns: 30,
  planSubtasks: 32,
  /** How many sessions of a parallel run are at work at once. */
  waveSessions: 8,
  smokeSeconds: 600,
  /** What later sessions are shown of a session's summary. */
  handOverCharacters: 2000,
  lessonCharacters: 1000,
  /** The whole of `lessons.md`. */
  lessonsCharacters: 6000,
  /** One request of an external agent, and what the log keeps of one text in it. */
  gatewayRequestBytes: 32 * MiB,
  exchangeCharacters: 256 * KiB,
  /** All its requests that are being read, held or answered. */
  gatewayHeldBytes: 128 * MiB,
  gatewayConnections: 256,
  /** How many of an external agent's calls are at the provider at once. The others wait. */
  gatewayCalls: 16,
  /** How many of its calls in a row the provider may reject. */
  rejectedCalls: 20,
  /** How long its call is held for a pause, and for a provider, before its processes are ended. */
  heldPauseSeconds: 30,
  heldProviderSeconds: 240,
  /** How long it may work without a model call. */
  silentSeconds: 7200,
  sessionFileBytes: 256 * MiB,
  /** Tasks × arms × repeats, and × rounds where an arm has them. */
  experimentRuns: 50_000,
  experimentArms: 32,
  experimentConcurrency: 500,
  experimentRounds: 100,
  /** The groups of one arm and round, as a trainer is sent them, and how often in a row it may fail. */
  trainingBytes: 256 * MiB,
  trainerAttempts: 10,
  /** Another harness's file, for `proctor analyze`. */
  resultsBytes: 256 * MiB,
  resultsLines: 200_000,
  resultsArms: 50,
  /** A claims file, its claims, and the text, note or figure of one. */
  claimsBytes: MiB,
  claims: 1000,
  claimCharacters: 2000,
  /** In a leaderboard, or in one set of a comparison. */
  pooledRuns: 100_000,
  /** For each alert of a night. */
  webhookAttempts: 5,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes >= MiB) return `${Number((bytes / MiB).toFixed(1))} MiB`;
  if (bytes >= KiB) return `${Number((bytes / KiB).toFixed(1))} KiB`;
  return `${bytes} bytes`;
}
