import { InputError } from './errors.ts';
import { fingerprint } from './fingerprint.ts';
import { prompts } from './prompts.ts';
import type { ModelSettings, Provider } from './provider.ts';
import { type RunDefinition, type SandboxChoice, versions } from './run.ts';
import { type RunSpec, scriptFolderOf, usesModel } from './run-spec.ts';
import type { Task } from './task.ts';

export interface ChosenModel {
  provider: Provider;
  model: string;
  settings: ModelSettings;
}

/** Refuses what the spec's agent or task cannot honour. */
export function checkAgent(spec: RunSpec, task: Task): void {
  const refuse = (field: string, cause: string): never => {
    throw new InputError(`run spec: ${field}: ${cause}`);
  };
  if (usesModel(spec.agent)) {
    if (!spec.model) refuse('model', `the ${spec.agent} agent needs one, such as openai/gpt-5 or ollama/qwen3`);
    return;
  }
  for (const field of ['model', 'sampling', 'systemPrompt'] as const) {
    if (spec[field] !== undefined) refuse(field, `the ${spec.agent} agent uses no model; leave it out`);
  }
  if (spec.agent === 'solution' && !task.hasSolution) refuse('agent', `task "${task.name}" has no solution/solve.sh`);
  const cheats = task.cheats.map((name) => `cheat:${name}`);
  if (spec.agent.startsWith('cheat:') && !cheats.includes(spec.agent)) {
    const others = cheats.length > 0 ? `; it has ${cheats.join(', ')}` : '';
    refuse('agent', `task "${task.name}" has no ${scriptFolderOf(spec.agent)}/solve.sh${others}`);
  }
}

export interface RunRequest {
  id: string;
  spec: RunSpec;
  task: Task;
  model: ChosenModel | null;
  sandbox: SandboxChoice;
  proctorVersion: string;
  now: Date;
}

export function defineRun({ id, spec: given, task, model, sandbox, proctorVersion, now }: RunRequest): RunDefinition {
  const spec = model ? { ...given, model: `${model.provider.key}/${model.model}` } : given;
  const budget = { ...task.budget, ...spec.budget };
  if (model && budget.usd !== undefined && !model.settings.prices) {
    throw new InputError(
      `run spec: budget.usd: ${spec.model} has no known price, so a dollar limit could not hold; ` +
        `set one with: proctor providers model ${spec.model} --input-price D --output-price D`,
    );
  }
  const baseUrl = model?.provider.baseUrl ?? null;
  const runPrompts = model ? prompts : null;
  return {
    id,
    task: { name: task.name, digest: task.digest },
    spec: { ...spec, budget },
    ...fingerprint({ spec, baseUrl, prompts: runPrompts, backend: sandbox.backend }, task.digest),
    provenance: {
      ...sandbox,
      provider: model?.provider.key ?? null,
      baseUrl,
      wire: model?.provider.wire ?? null,
      model: model?.model ?? null,
      scripted: model?.provider.scripted ?? false,
      ...(model?.settings ?? { contextWindow: null, quantization: null, prices: null }),
      proctorVersion,
      harnessVersion: versions.harness,
      oracleVersion: versions.oracle,
    },
    prompts: runPrompts,
    createdAt: now.toISOString(),
  };
}
