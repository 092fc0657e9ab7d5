import { z } from 'zod';
import { composeSchema } from '../compose/compose.ts';
import { subtree, type TreeEntry } from '../file-tree.ts';

export const variablesSchema = z
  .record(z.string(), z.string())
  .describe('A value may name a host variable, which is looked up only when it is used');

const networkSchema = z
  .enum(['none', 'public', 'default'])
  .describe('`default` is a Harbor task that does not say: it has a network on Docker and none on bubblewrap');
export type Network = z.infer<typeof networkSchema>;

const healthcheckSchema = z.object({
  command: z.string(),
  intervalSeconds: z.number(),
  timeoutSeconds: z.number(),
  startPeriodSeconds: z.number(),
  startIntervalSeconds: z.number(),
  retries: z.int(),
});
export type Healthcheck = z.infer<typeof healthcheckSchema>;

/** What a sandbox is made from. */
export const environmentSchema = z.object({
  folder: z.string().describe('The folder of the task that holds its Dockerfile and compose file, if it has them'),
  image: z.string().nullable().describe('Null for one that is built, for the default image, and on bubblewrap'),
  builds: z.boolean().describe("Whether the image is built from the folder's Dockerfile"),
  compose: composeSchema.nullable(),
  buildSeconds: z.number(),
  workdir: z.string().nullable().describe('Null for /app, unless the image says otherwise'),
  network: networkSchema.describe('While it starts'),
  cpus: z.number().nullable(),
  memoryMb: z.number().nullable(),
  storageMb: z.number().nullable(),
  env: variablesSchema,
  healthcheck: healthcheckSchema.nullable(),
});
export type Environment = z.infer<typeof environmentSchema>;

/** How the agent, or the verifier, is let into a sandbox. */
export const accessSchema = z.object({
  user: z.string().nullable().describe("Null for the image's"),
  network: networkSchema,
});
export type Access = z.infer<typeof accessSchema>;

const artifactSchema = z.object({
  source: z.string().describe('An absolute path'),
  destination: z.string().nullable().describe("Its place in the run's archive of artifacts"),
  exclude: z.array(z.string()),
  service: z.string(),
});
export type Artifact = z.infer<typeof artifactSchema>;

export const verifierModeSchema = z
  .enum(['fresh', 'shared', 'separate'])
  .describe("Where checks run: a new sandbox with the workspace, the agent's own, or a new one with only artifacts");

export const verifierSchema = z.object({
  mode: verifierModeSchema,
  ...accessSchema.shape,
  env: variablesSchema,
  environment: environmentSchema.nullable().describe("Null for the agent's"),
  tests: z.array(z.string()).describe('Folders of the task that are laid at /tests; none if the image has them'),
  collect: z
    .array(z.object({ command: z.string(), service: z.string(), user: z.string().nullable(), seconds: z.number() }))
    .describe('Run when the agent has stopped, before artifacts are taken'),
  artifacts: z.array(artifactSchema),
});
export type Verifier = z.infer<typeof verifierSchema>;

export const taskStepSchema = z.object({
  name: z.string(),
  instruction: z.string(),
  agent: accessSchema,
  seconds: z.number().nullable().describe("Its session's limit, unless the run's budget has seconds"),
  healthcheck: healthcheckSchema.nullable(),
  verifier: verifierSchema,
  minRewards: z.record(z.string(), z.number()).describe('A reward below one of these ends the run'),
});
export type TaskStep = z.infer<typeof taskStepSchema>;

export function hasOwnImage({ image, builds, compose }: Environment): boolean {
  return image !== null || builds || compose !== null;
}

/** What is placed in the working directory. As in Harbor, that includes an environment/ that describes no image. */
export function startingFiles(taskFiles: readonly TreeEntry[]): TreeEntry[] {
  const environment = subtree(taskFiles, 'environment').filter(({ path }) => path !== '.gitkeep');
  const isRecipe = environment.some(({ path }) => path === 'Dockerfile' || path === 'docker-compose.yaml');
  return [...(isRecipe ? [] : environment), ...subtree(taskFiles, 'workspace')];
}
