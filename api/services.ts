import type { ChosenModel } from '../core/define-run.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { InstructionRequest, WrittenInstruction } from '../core/from-commit/instruction.ts';
import type { Preflight } from '../core/preflight.ts';
import type { ModelSettings, Provider } from '../core/provider.ts';
import type { SandboxChoice } from '../core/run.ts';
import type { Task } from '../core/task.ts';
import type { Database } from '../db/database.ts';
import type { ProviderRegistry } from '../db/providers.ts';
import type { RunWorkflows } from './run-workflows.ts';
import type { ServiceInfo } from './shapes.ts';

/** All that the routes use. `infra` supplies it, so that the API itself touches no sandbox, model or disk. */
export interface Services {
  db: Database;
  providers: ProviderRegistry;
  workflows: RunWorkflows;
  version: string;
  readTask(archive: Buffer, names: { name?: string; source?: string }): Promise<{ task: Task; files: TreeEntry[] }>;
  /** Makes the task's image ready, or refuses a task that no backend here can run. */
  chooseSandbox(task: Task): Promise<SandboxChoice>;
  catalogSettings(provider: Provider, model: string): Promise<ModelSettings>;
  diff(runId: string, from: string, to: string, options?: { asBinary: boolean }): Promise<Buffer>;
  preflight(model: ChosenModel | null, signal: AbortSignal): Promise<Preflight>;
  writeInstruction(model: ChosenModel, request: InstructionRequest, signal: AbortSignal): Promise<WrittenInstruction>;
  describe(): Promise<ServiceInfo>;
  stop(): void;
}
