import type { AgentFolder } from '../core/agents/folder.ts';
import type { AgentSpec } from '../core/agents/spec.ts';
import type { Matching, Plans } from '../core/comparison/plan-matching.ts';
import type { ChosenModel } from '../core/define-run.ts';
import type { RunEvent } from '../core/events.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { InstructionRequest, WrittenInstruction } from '../core/from-commit/instruction.ts';
import type { Preflight } from '../core/preflight.ts';
import type { ModelSettings, Provider } from '../core/provider.ts';
import type { Imported } from '../core/results/format.ts';
import type { BackendName, SandboxChoice } from '../core/run.ts';
import type { Task } from '../core/tasks/task.ts';
import type { Database } from '../db/database.ts';
import type { ProviderRegistry } from '../db/providers.ts';
import type { RunSets } from '../db/run-sets.ts';
import type { Sealer } from '../db/sealing.ts';
import type { RunWorkflows } from './run-workflows.ts';
import type { ScheduleTimers } from './schedule-timers.ts';
import type { ServiceInfo } from './shapes.ts';

export interface SandboxRequest {
  agent: AgentSpec;
  /** For a run that must have its parent's. */
  backend?: BackendName;
}

/** All that the routes use. `infra` supplies it, so that the API itself touches no sandbox, model or disk. */
export interface Services {
  db: Database;
  providers: ProviderRegistry;
  runSets: RunSets;
  workflows: RunWorkflows;
  timers: ScheduleTimers;
  /** Null for an external database with no PROCTOR_SECRET. */
  sealer: Sealer | null;
  version: string;
  readTask(archive: Buffer, names: { name?: string; source?: string }): Promise<{ task: Task; files: TreeEntry[] }>;
  /** The task that a folder with these files would be. */
  readTaskFiles(files: readonly TreeEntry[], name: string): Promise<{ task: Task; files: TreeEntry[] }>;
  readAgentFolder(archive: Buffer): Promise<{ folder: AgentFolder; files: TreeEntry[] }>;
  /** Refuses a task that no backend here can run, whose image cannot run the agent, or that reads a host variable which it may not. */
  chooseSandbox(task: Task, request: SandboxRequest): Promise<SandboxChoice>;
  catalogSettings(provider: Provider, model: string): Promise<ModelSettings>;
  diff(runId: string, from: string, to: string, options?: { asBinary: boolean }): Promise<Buffer>;
  artifacts(runId: string, task: Task, events: readonly RunEvent[]): Promise<Buffer>;
  exportRun(runId: string, notSecret: readonly string[]): Promise<Buffer>;
  importRun(archive: Buffer): Promise<Imported>;
  preflight(
    subjects: { model: ChosenModel | null; agent?: AgentSpec; task?: Task },
    signal: AbortSignal,
  ): Promise<Preflight>;
  writeInstruction(model: ChosenModel, request: InstructionRequest, signal: AbortSignal): Promise<WrittenInstruction>;
  matchPlans(model: ChosenModel, plans: Plans, signal: AbortSignal): Promise<Matching>;
  describe(): Promise<ServiceInfo>;
  stop(): void;
}
