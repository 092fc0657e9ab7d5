import { distance } from 'fastest-levenshtein';
import { parse as parseToml, TomlError } from 'smol-toml';
import { z } from 'zod';
import { budgetSchema } from '../budget.ts';
import type { CheckDefinition } from '../checks/check-definition.ts';
import { parseChecks } from '../checks/check-table.ts';
import { requireStackRules, stackTable } from '../checks/stack.ts';
import { InputError } from '../errors.ts';
import { isInnerPath } from '../file-tree.ts';
import { historyTable } from '../memory/history.ts';
import { parseInput, quote } from '../parse.ts';
import { HarborSettings, type TaskFiles } from './harbor-settings.ts';
import { harborTables } from './harbor-tables.ts';
import type { Task } from './task.ts';
import { commitId, globs, label, repositoryUrl, seconds, text, variables } from './task-fields.ts';

/** What task.toml says of a task. The rest comes from the other files of its folder. */
export type TaskSettings = Omit<
  Task,
  'name' | 'digest' | 'workspaceDigest' | 'instruction' | 'plan' | 'hasSolution' | 'cheats'
> & { name: string | null };

const include = z
  .record(z.string().refine(isInnerPath, 'must be a path in the task, with no "." or ".."'), text)
  .default({});

const proctorTable = z.strictObject({
  include,
  protected: globs.default([]),
  ignore: globs.default([]),
  keep_hooks: z.boolean().default(false),
  smoke: text.optional(),
  budget: budgetSchema.default({}),
  checks: z.array(z.record(z.string(), z.unknown())).default([]),
  stack: stackTable.optional(),
  setup: text.optional(),
  setup_env: variables.default({}),
  setup_timeout_sec: seconds.default(1800),
  repo: z.strictObject({ url: repositoryUrl.optional(), commit: commitId }).optional(),
  host_tools: z
    .array(z.string().regex(/^\w[\w.+-]*$/, "must be a program's name"))
    .min(1)
    .optional(),
  history: historyTable.optional(),
  keep_history: z.boolean().default(false),
  cheats: z.record(z.string(), z.strictObject({ trips: label })).default({}),
});

/** Harbor's tables ignore unknown keys, as Harbor does, and so accept its descriptive ones. Ours is strict. */
const taskFileSchema = harborTables.extend({ proctor: proctorTable.optional() }).superRefine((file, context) => {
  for (const key of Object.keys(file)) {
    if (key !== 'proctor' && distance(key.toLowerCase(), 'proctor') <= 2) {
      context.addIssue(`has an unknown key ${quote(key)}; did you mean "proctor"?`);
    }
    // Ignoring one of these would grade the task less strictly than its author believes.
    if (Object.hasOwn(proctorTable.shape, key)) {
      context.addIssue(`has ${quote(key)} at the top level; did you mean "proctor.${key}"?`);
    }
  }
});
type TaskFile = z.infer<typeof taskFileSchema>;

const defaultCheckTimeoutSeconds = 600;

const noFiles: TaskFiles = { has: () => false, compose: () => null, instruction: () => '' };

/** Reads the text of a task.toml. `source` names the file in messages. */
export function parseTaskFile(toml: string, source: string, files = noFiles): TaskSettings {
  return settingsOf(readToml(toml, source), source, files);
}

export function settingsOf(document: unknown, source: string, files: TaskFiles): TaskSettings {
  const file = parseInput(taskFileSchema, document, source);
  const proctor = file.proctor ?? proctorTable.parse({});
  const harbor = new HarborSettings(file, files, file.proctor !== undefined);
  const verifier = harbor.verifier();
  const ofSnapshot = proctor.protected.length > 0 ? 'protected' : proctor.stack && 'stack';
  if (ofSnapshot && verifier.mode !== 'fresh') {
    throw new InputError(
      `${source}: "proctor.${ofSnapshot}" cannot be honoured by a ${verifier.mode} verifier, which grades no snapshot`,
    );
  }
  const checks = checksOf(file, source);
  const stack = proctor.stack ?? null;
  requireStackRules(checks, stack, source);
  const { history } = proctor;
  if (history && proctor.repo)
    throw new InputError(`${source}: "proctor.history" and "proctor.repo" each make a repository; remove one`);
  const agentSeconds = file.steps.length === 0 && file.agent.timeout_sec;
  return {
    name: file.task?.name ?? null,
    environment: harbor.environment(),
    agent: harbor.agent(),
    verifier,
    steps: file.steps.map((step) => harbor.step(step)),
    setup: proctor.setup
      ? { command: proctor.setup, env: proctor.setup_env, seconds: proctor.setup_timeout_sec }
      : null,
    solutionEnv: file.solution.env,
    budget: { ...(agentSeconds && { seconds: agentSeconds }), ...proctor.budget },
    ignore: proctor.ignore,
    protected: proctor.protected,
    keepHooks: proctor.keep_hooks,
    hasOverlay: file.proctor !== undefined && files.has('tests/workspace'),
    repo: proctor.repo ? { url: proctor.repo.url ?? null, commit: proctor.repo.commit } : null,
    history: history
      ? {
          commits: history.commits.map((commit) => ({ ...commit, trailers: [] })),
          asOf: history.as_of,
          paths: history.paths,
        }
      : null,
    // Some of Harbor's tasks are about recovering lost commits.
    keepHistory: proctor.keep_history || !file.proctor,
    cheatTrips: Object.fromEntries(Object.entries(proctor.cheats).map(([cheat, { trips }]) => [cheat, trips])),
    ...(proctor.host_tools && { hostTools: proctor.host_tools }),
    smoke: proctor.smoke ?? null,
    checks,
    stack,
  };
}

/** What a task takes from beside its folder, by its path in the task. */
export function includeOf(toml: string, source: string): Record<string, string> {
  const schema = z.object({ proctor: z.object({ include }).optional() });
  return parseInput(schema, readToml(toml, source), source).proctor?.include ?? {};
}

/** A multi-step task has one reward check for each step. With the strategy `final`, only the last has any weight. */
function checksOf({ proctor, verifier, steps, ...file }: TaskFile, source: string): CheckDefinition[] {
  const tables = proctor?.checks ?? [];
  const timeoutSeconds = verifier.timeout_sec ?? defaultCheckTimeoutSeconds;
  if (steps.length === 0) return parseChecks(tables, timeoutSeconds, source);
  if (tables.length > 0) {
    throw new InputError(`${source}: "proctor.checks" cannot go with steps, each of which is graded by its test.sh`);
  }
  const rewards = steps.map(({ name, verifier: own }) => ({ id: name, kind: 'reward', timeout_sec: own.timeout_sec }));
  return parseChecks(rewards, timeoutSeconds, source).map((check, index) => {
    const counts = file.multi_step_reward_strategy === 'mean' || index === steps.length - 1;
    return { ...check, step: check.id, weight: Number(counts) };
  });
}

export function readToml(toml: string, source: string): Record<string, unknown> {
  try {
    return parseToml(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [cause] = error.message.split('\n');
    throw new InputError(`${source}: line ${error.line}, column ${error.column}: ${cause}`);
  }
}
