/** The tables of task.toml that Harbor defines. As there, a key that Harbor does not know is ignored. */

import { z } from 'zod';
import { mainService } from '../compose/harbor.ts';
import { isInnerPath } from '../file-tree.ts';
import type { Healthcheck } from './environment.ts';
import { absolutePath, label, legacySize, seconds, text, unsupported, variables, workdir } from './task-fields.ts';

const networkFields = {
  network_mode: z
    .enum(['public', 'no-network', 'allowlist'])
    .refine((mode) => mode !== 'allowlist', 'is "allowlist", which is not supported; use "public" or "no-network"')
    .optional(),
  allowed_hosts: unsupported('a task has either the public network or none'),
};

const user = z
  .union([z.string().regex(/^\w[\w.-]*(:[\w.-]+)?$/, 'must be a name or a number'), z.int().nonnegative()])
  .transform(String);

const pause = z.number().nonnegative().max(3600);

const healthcheckTable = z
  .object({
    command: text,
    interval_sec: pause.default(5),
    timeout_sec: seconds.default(30),
    start_period_sec: pause.default(0),
    start_interval_sec: pause.default(5),
    retries: z.int().nonnegative().default(3),
  })
  .transform(
    (table): Healthcheck => ({
      command: table.command,
      intervalSeconds: table.interval_sec,
      timeoutSeconds: table.timeout_sec,
      startPeriodSeconds: table.start_period_sec,
      startIntervalSeconds: table.start_interval_sec,
      retries: table.retries,
    }),
  );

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
    build_timeout_sec: seconds.default(600),
    healthcheck: healthcheckTable.optional(),
    os: z.string().toLowerCase().pipe(z.literal('linux', 'must be "linux"; Windows is not supported')).optional(),
    gpus: unsupported('sandboxes have no GPU'),
    gpu_types: unsupported('sandboxes have no GPU'),
    tpu: unsupported('sandboxes have no TPU'),
    mcp_servers: unsupported('agents are given no MCP servers'),
    skills_dir: unsupported('put what the agent should read in workspace/'),
  })
  .superRefine((environment, context) => {
    for (const key of ['memory', 'storage'] as const) {
      const [legacy, current] = [environment[key], environment[`${key}_mb`]];
      if (legacy && current && legacy !== current) {
        context.addIssue({ code: 'custom', path: [key], message: `is not the same as "${key}_mb"; keep one of them` });
      }
    }
  });
export type EnvironmentTable = z.infer<typeof environmentTable>;

const agentTable = z.object({ ...networkFields, timeout_sec: seconds.optional(), user: user.optional() });

const service = label.default(mainService);

const verifierTable = agentTable
  .extend({
    env: variables.default({}),
    environment_mode: z.enum(['shared', 'separate']).optional(),
    environment: environmentTable.optional(),
    collect: z
      .array(z.object({ command: text, service, timeout_sec: seconds.default(60), user: user.optional() }))
      .default([]),
  })
  .refine((verifier) => !(verifier.environment && verifier.environment_mode === 'shared'), {
    path: ['environment'],
    error: 'is only for the environment_mode "separate"',
  });

const artifactSource = text.transform((path) => `/${path.replace(/^\.?\/+|\/+$/g, '')}`).pipe(absolutePath);

const artifacts = z
  .array(
    z.preprocess(
      (artifact) => (typeof artifact === 'string' ? { source: artifact } : artifact),
      z.object({
        source: artifactSource,
        destination: text
          .transform((path) => path.replace(/\/+$/, ''))
          .refine(isInnerPath, 'must be a relative path with no ".."')
          .optional(),
        exclude: z.array(text).default([]),
        service,
      }),
    ),
  )
  .default([]);

/** What the top level and each step have in common. */
const stageFields = { agent: agentTable.prefault({}), verifier: verifierTable.prefault({}), artifacts };

const stepTable = z.object({
  name: label.refine((name) => isInnerPath(name) && !name.includes('/'), 'must be the name of a folder in steps/'),
  ...stageFields,
  healthcheck: healthcheckTable.optional(),
  min_reward: z.union([z.number(), z.record(z.string(), z.number())]).optional(),
});
export type StepTable = z.infer<typeof stepTable>;

export const harborTables = z.looseObject({
  task: z.object({ name: label.optional() }).optional(),
  ...stageFields,
  environment: environmentTable.prefault({}),
  solution: z.object({ env: variables.default({}) }).prefault({}),
  multi_step_reward_strategy: z.enum(['mean', 'final']).default('mean'),
  steps: z
    .array(stepTable)
    .refine(
      (steps) => new Set(steps.map(({ name }) => name.toLowerCase())).size === steps.length,
      'must each have a name of their own',
    )
    .default([]),
});
export type HarborTables = z.infer<typeof harborTables>;
