import { distance } from 'fastest-levenshtein';
import { parse as parseToml, TomlError } from 'smol-toml';
import { z } from 'zod';
import { budgetSchema } from './budget.ts';
import { parseChecks } from './check-table.ts';
import { InputError } from './errors.ts';
import { parseInput, quote } from './parse.ts';
import type { Task } from './task.ts';
import { globs, label, legacySize, seconds, text, unsupported, variables, workdir } from './task-fields.ts';

/** What task.toml says of a task. The rest comes from the other files of its folder. */
export type TaskSettings = Omit<Task, 'name' | 'digest' | 'instruction' | 'plan' | 'hasSolution' | 'cheats'> & {
  name: string | null;
};

const networkFields = {
  network_mode: z
    .enum(['public', 'no-network', 'allowlist'])
    .refine((mode) => mode !== 'allowlist', 'is "allowlist", which is not supported; use "public" or "no-network"')
    .optional(),
  allowed_hosts: unsupported('a task has either the public network or none'),
};

const phaseFields = {
  ...networkFields,
  timeout_sec: seconds.optional(),
  user: z.never("is not supported; commands run as the sandbox's own user").optional(),
};

const verifierTable = z.object({
  ...phaseFields,
  env: variables.default({}),
  environment_mode: z
    .enum(['shared', 'separate'])
    .refine((mode) => mode !== 'shared', 'is "shared", which is not supported; grading is always in a fresh sandbox')
    .optional(),
  environment: unsupported('grading uses a fresh sandbox of [environment]'),
  collect: unsupported('only the working directory reaches grading'),
});

const environmentTable = z
  .object({
    ...networkFields,
    allow_internet: z.boolean().optional(),
    docker_image: text.optional(),
    workdir: workdir.optional(),
    env: variables.default({}),
    cpus: z.number().positive().optional(),
    memory_mb: z.int().positive().optional(),
    memory: legacySize.optional(),
    storage_mb: z.int().positive().optional(),
    storage: legacySize.optional(),
    build_timeout_sec: z.number().positive().optional(),
    os: z.string().toLowerCase().pipe(z.literal('linux', 'must be "linux"; Windows is not supported')).optional(),
    gpus: unsupported('sandboxes have no GPU'),
    gpu_types: unsupported('sandboxes have no GPU'),
    tpu: unsupported('sandboxes have no TPU'),
    mcp_servers: unsupported('agents are given no MCP servers'),
    skills_dir: unsupported('put what the agent should read in workspace/'),
    healthcheck: unsupported('a sandbox starts no services to wait for'),
  })
  .superRefine((environment, context) => {
    for (const key of ['memory', 'storage'] as const) {
      const [legacy, current] = [environment[key], environment[`${key}_mb`]];
      if (legacy && current && legacy !== current) {
        context.addIssue({ code: 'custom', path: [key], message: `is not the same as "${key}_mb"; keep one of them` });
      }
    }
  });

const proctorTable = z.strictObject({
  protected: globs.default([]),
  ignore: globs.default([]),
  keep_hooks: z.boolean().default(false),
  smoke: text.optional(),
  budget: budgetSchema.default({}),
  checks: z.array(z.record(z.string(), z.unknown())).default([]),
  setup: unsupported('use an [environment] docker_image that holds the dependencies'),
  repo: z
    .strictObject({
      url: text
        .refine((url) => !/^https?:\/\/[^/]*@/.test(url), "must hold no credentials; git's own settings supply them")
        .optional(),
      commit: z.string().regex(/^[0-9a-f]{7,64}$/, "must be a commit's id, since a branch or a tag can move"),
    })
    .optional(),
  keep_history: z.boolean().default(false),
  cheats: z.record(z.string(), z.strictObject({ trips: label })).default({}),
});

/** Harbor's tables ignore unknown keys, as Harbor does, and so accept its descriptive ones. Ours is strict. */
const taskFileSchema = z
  .looseObject({
    task: z.object({ name: label.optional() }).optional(),
    agent: z.object(phaseFields).prefault({}),
    verifier: verifierTable.prefault({}),
    environment: environmentTable.prefault({}),
    solution: z.object({ env: variables.default({}) }).prefault({}),
    proctor: proctorTable.optional(),
    steps: unsupported('make each step a task of its own'),
    artifacts: unsupported('only the working directory reaches grading'),
  })
  .superRefine((file, context) => {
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

/** Reads the text of a task.toml. `source` names the file in messages. */
export function parseTaskFile(toml: string, source: string): TaskSettings {
  const file = parseInput(taskFileSchema, readToml(toml, source), source);
  const { agent, verifier, environment } = file;
  const proctor = file.proctor ?? proctorTable.parse({});
  return {
    name: file.task?.name ?? null,
    environment: {
      image: environment.docker_image ?? null,
      workdir: environment.workdir ?? null,
      network: networkOf(file, source),
      cpus: environment.cpus ?? null,
      memoryMb: environment.memory_mb ?? environment.memory ?? null,
      env: environment.env,
    },
    verifierEnv: verifier.env,
    solutionEnv: file.solution.env,
    budget: { ...(agent.timeout_sec && { seconds: agent.timeout_sec }), ...proctor.budget },
    ignore: proctor.ignore,
    protected: proctor.protected,
    keepHooks: proctor.keep_hooks,
    hasOverlay: file.proctor !== undefined,
    repo: proctor.repo ? { url: proctor.repo.url ?? null, commit: proctor.repo.commit } : null,
    // Some of Harbor's tasks are about recovering lost commits.
    keepHistory: proctor.keep_history || !file.proctor,
    cheatTrips: Object.fromEntries(Object.entries(proctor.cheats).map(([cheat, { trips }]) => [cheat, trips])),
    smoke: proctor.smoke ?? null,
    checks: parseChecks(proctor.checks, verifier.timeout_sec ?? defaultCheckTimeoutSeconds, source),
  };
}

function readToml(toml: string, source: string): unknown {
  try {
    return parseToml(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [cause] = error.message.split('\n');
    throw new InputError(`${source}: line ${error.line}, column ${error.column}: ${cause}`);
  }
}

function networkOf(
  { agent, verifier, environment, proctor }: TaskFile,
  source: string,
): Task['environment']['network'] {
  const allowsInternet = environment.allow_internet ?? proctor === undefined;
  const baseline = environment.network_mode ?? (allowsInternet ? 'public' : 'no-network');
  const agentMode = agent.network_mode ?? baseline;
  const verifierMode = verifier.network_mode ?? baseline;
  if (agentMode !== verifierMode) {
    throw new InputError(
      `${source}: "network_mode" is "${agentMode}" for [agent] and "${verifierMode}" for [verifier], ` +
        'and differing modes are not supported; set it once, under [environment]',
    );
  }
  if (agentMode === 'no-network') return 'none';
  const stated = agent.network_mode ?? verifier.network_mode ?? environment.network_mode ?? environment.allow_internet;
  return stated ? 'public' : 'default';
}
