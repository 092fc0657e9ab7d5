import { wiresOf } from './agents/resolve.ts';
import { agentName, type ExternalAgent, externalOf } from './agents/spec.ts';
import { InputError } from './errors.ts';
import { fingerprint } from './fingerprint.ts';
import { prompts as currentPrompts, type Prompts, promptsInEffect } from './prompts.ts';
import type { ModelSettings, Provider } from './provider.ts';
import { type ModelProvenance, type Parent, type RunDefinition, type SandboxChoice, versions } from './run.ts';
import type { ResolvedSpec } from './run-spec.ts';
import type { Task } from './tasks/task.ts';

export interface ChosenModel {
  provider: Provider;
  model: string;
  settings: ModelSettings;
}

export interface Identity {
  id: string;
  salt: string;
  proctorVersion: string;
  now: Date;
}

export interface RunRequest extends Identity {
  spec: ResolvedSpec;
  task: Task;
  model: ChosenModel | null;
  judge: ChosenModel | null;
  sandbox: SandboxChoice;
  /** A fork goes on with its parent's prompts, and with the message that it was given. */
  origin?: { parent: Parent; prompts: Prompts; message: string | undefined };
}

export function defineRun(request: RunRequest): RunDefinition {
  const { id, salt, task, model, judge, sandbox, origin, proctorVersion, now } = request;
  const spec: ResolvedSpec = {
    ...request.spec,
    ...(model && { model: nameOf(model) }),
    ...(judge && request.spec.judge && { judge: { ...request.spec.judge, model: nameOf(judge) } }),
  };
  const external = externalOf(spec.agent);
  const problem = external && model && wireProblem(external, model.provider);
  if (problem) throw new InputError(`run spec: model: ${problem}`);
  const budget = { ...task.budget, ...spec.budget };
  const unpriced = [model, judge].find((chosen) => chosen && !chosen.settings.prices);
  if (unpriced && budget.usd !== undefined) {
    throw new InputError(
      `run spec: budget.usd: ${nameOf(unpriced)} has no known price, so a dollar limit could not hold; ` +
        `set one with: proctor providers model ${nameOf(unpriced)} --input-price D --output-price D`,
    );
  }
  const prompts = origin?.prompts ?? currentPrompts;
  const setup = {
    spec,
    baseUrl: model?.provider.baseUrl ?? null,
    judgeBaseUrl: judge?.provider.baseUrl,
    prompts: promptsInEffect(spec, prompts),
    backend: sandbox.backend,
    origin: origin && { ...origin.parent, message: origin.message },
  };
  return {
    id,
    task: { name: task.name, digest: task.digest },
    spec: { ...spec, budget },
    ...fingerprint(setup, task.digest),
    parent: origin?.parent ?? null,
    experiment: null,
    retryOf: null,
    provenance: {
      ...sandbox,
      ...provenanceOf(model),
      judge: judge && provenanceOf(judge),
      proctorVersion,
      harnessVersion: versions.harness,
      oracleVersion: versions.oracle,
    },
    prompts,
    salt,
    createdAt: now.toISOString(),
  };
}

export function wireProblem(agent: ExternalAgent, { key, wire }: Provider): string | null {
  if (wiresOf(agent).includes(wire)) return null;
  return (
    `provider "${key}" speaks the ${wire} wire, and the ${agentName(agent)} agent needs ${wiresOf(agent).join(' or ')}; ` +
    'choose another provider, or add this one again with --wire'
  );
}

/** A run that asks no model, and only grades its parent's snapshots. */
export function defineRegrade(
  parent: RunDefinition,
  task: Task,
  sandbox: SandboxChoice,
  { id, salt, proctorVersion, now }: Identity,
): RunDefinition {
  const { importedAt: _, ...inherited } = parent;
  const { spec, provenance } = parent;
  return {
    ...inherited,
    id,
    salt,
    task: { name: task.name, digest: task.digest },
    spec: { ...spec, task: task.digest },
    ...regradeFingerprint(parent, task.digest),
    parent: regradeOrigin(parent),
    experiment: null,
    retryOf: null,
    provenance: { ...provenance, ...sandbox, proctorVersion, oracleVersion: versions.oracle },
    createdAt: now.toISOString(),
  };
}

/** It follows from the parent alone, so a run's regrades can be found by it. */
export function regradeFingerprint(parent: RunDefinition, taskDigest: string): Pick<RunDefinition, 'setup' | 'key'> {
  const { spec, provenance } = parent;
  const origin = regradeOrigin(parent);
  return fingerprint({ spec, baseUrl: null, prompts: null, backend: provenance.backend, origin }, taskDigest);
}

function regradeOrigin({ id }: RunDefinition): Parent {
  return { id, kind: 'regrade', turn: null };
}

function nameOf({ provider, model }: ChosenModel): string {
  return `${provider.key}/${model}`;
}

function provenanceOf(chosen: ChosenModel | null): ModelProvenance {
  return {
    provider: chosen?.provider.key ?? null,
    baseUrl: chosen?.provider.baseUrl ?? null,
    wire: chosen?.provider.wire ?? null,
    model: chosen?.model ?? null,
    scripted: chosen?.provider.scripted ?? false,
    ...(chosen?.settings ?? { contextWindow: null, quantization: null, prices: null }),
  };
}
