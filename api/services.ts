import type { AgentFolder } from '../core/agents/folder.ts';
import type { Matching, Plans } from '../core/comparison/plan-matching.ts';
import type { ChosenModel } from '../core/define-run.ts';
import type { Machine, PreflightSubjects } from '../core/errands.ts';
import type { RunEvent } from '../core/events.ts';
import type { ExperimentReport } from '../core/experiments/report.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { InstructionRequest, WrittenInstruction } from '../core/from-commit/instruction.ts';
import type { Preflight } from '../core/preflight.ts';
import type { ModelSettings, Provider } from '../core/provider.ts';
import type { Imported } from '../core/results/format.ts';
import type { Changes, Span, WorkspaceFile } from '../core/run-files.ts';
import type { Task } from '../core/tasks/task.ts';
import type { Database } from '../db/database.ts';
import type { ProviderRegistry } from '../db/providers.ts';
import type { RunSets } from '../db/run-sets.ts';
import type { Sealer } from '../db/sealing.ts';
import type { ServiceInfo } from './shapes.ts';
import type { ErrandWorkflows } from './temporal/errand-workflows.ts';
import type { RunWorkflows } from './temporal/run-workflows.ts';
import type { ScheduleTimers } from './temporal/schedule-timers.ts';

/** All that the routes use. `infra` supplies it, so that the API itself touches no sandbox, model or disk. */
export interface Services {
  db: Database;
  providers: ProviderRegistry;
  runSets: RunSets;
  workflows: RunWorkflows;
  timers: ScheduleTimers;
  errands: ErrandWorkflows;
  /** Null for an external database with no PROCTOR_SECRET. */
  sealer: Sealer | null;
  version: string;
  hasHostVariable(name: string): boolean;
  /** Where the dashboard was built. */
  dashboardFolder: string;
  renderHtmlReport(report: ExperimentReport): Promise<string>;
  readTask(archive: Buffer, names: { name?: string; source?: string }): Promise<{ task: Task; files: TreeEntry[] }>;
  /** The task that a folder with these files would be. */
  readTaskFiles(files: readonly TreeEntry[], name: string): Promise<{ task: Task; files: TreeEntry[] }>;
  readAgentFolder(archive: Buffer): Promise<{ folder: AgentFolder; files: TreeEntry[] }>;
  chooseSandboxes: Machine['chooseSandboxes'];
  catalogSettings(provider: Provider, model: string): Promise<ModelSettings>;
  diff(runId: string, from: string, to: string, options?: { asBinary: boolean }): Promise<Buffer>;
  changes(runId: string, span: Span, path?: string): Promise<Changes>;
  files(runId: string, snapshot: string): Promise<WorkspaceFile[]>;
  file(runId: string, snapshot: string, path: string): Promise<Buffer>;
  artifacts(runId: string, task: Task, events: readonly RunEvent[]): Promise<Buffer>;
  exportRun(runId: string, notSecret: readonly string[]): Promise<Buffer>;
  importRun(archive: Buffer): Promise<Imported>;
  preflight(subjects: PreflightSubjects, signal: AbortSignal): Promise<Preflight>;
  writeInstruction(model: ChosenModel, request: InstructionRequest, signal: AbortSignal): Promise<WrittenInstruction>;
  matchPlans(model: ChosenModel, plans: Plans, signal: AbortSignal): Promise<Matching>;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  describe(): Promise<ServiceInfo>;
  stop(): void;
}
