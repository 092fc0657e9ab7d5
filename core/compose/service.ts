import { z } from 'zod';
import { tmpfsMount, volumeMount } from './mounts.ts';
import {
  absolutePath,
  assignments,
  bytes,
  count,
  flag,
  innerPath,
  matching,
  milliseconds,
  name,
  oneOrMore,
  ownPath,
  processors,
  text,
  words,
} from './values.ts';

/** Lets a string stand for the table that has it under `key`. */
function shortFor<T>(key: string, table: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), table);
}

/** Lets a list of names stand for a mapping with every default. */
function byName<T>(table: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.preprocess(
    (value) => (Array.isArray(value) ? Object.fromEntries(value.map((each) => [each, null])) : (value ?? {})),
    z.record(
      name,
      z.preprocess((value) => value ?? {}, table),
    ),
  );
}

const platform = matching(/^linux(\/\w+){0,2}$/, 'a Linux platform, such as linux/amd64');

const build = z
  .strictObject({
    context: ownPath.default('.'),
    dockerfile: z.string().default('Dockerfile'),
    dockerfile_inline: z.string().optional(),
    args: assignments,
    target: z.string().optional(),
    platforms: z.array(platform).max(1).optional(),
    labels: assignments,
  })
  .refine(({ context, dockerfile }) => innerPath(`${context}/${dockerfile}`) && !dockerfile.startsWith('/'), {
    path: ['dockerfile'],
    message: "must be a path inside the Compose file's folder",
  });

const healthcheck = z.strictObject({
  test: z
    .union([z.string(), z.array(text)])
    .transform((test) => (typeof test === 'string' ? ['CMD-SHELL', test] : test))
    .refine(([form = '', ...rest]) => form === 'NONE' || (/^CMD(-SHELL)?$/.test(form) && rest.length > 0), {
      message: 'must be CMD or CMD-SHELL and then a command, or NONE',
    })
    .optional(),
  interval: milliseconds,
  timeout: milliseconds,
  retries: count,
  start_period: milliseconds,
  start_interval: milliseconds,
  disable: flag,
});

const dependency = z.strictObject({
  condition: z
    .enum(['service_started', 'service_healthy', 'service_completed_successfully'])
    .default('service_started'),
  required: flag,
  restart: flag,
});

const deploy = z.strictObject({
  replicas: matching(/^1$/, '1'),
  resources: z
    .strictObject({
      limits: z.strictObject({ cpus: processors, memory: bytes, pids: count }).optional(),
      reservations: z.strictObject({ cpus: processors, memory: bytes }).optional(),
    })
    .optional(),
});

const extraHosts = z
  .union([z.array(z.string()), z.record(z.string(), z.string())])
  .default([])
  .transform((given) =>
    Array.isArray(given)
      ? given.map((line) => line.replace('=', ':'))
      : Object.entries(given).map((pair) => pair.join(':')),
  )
  .refine(
    (hosts) => !hosts.some((host) => host.includes('host-gateway')),
    'has host-gateway, which is the host; remove it',
  );

const ulimit = z.union([z.int(), z.strictObject({ soft: z.int(), hard: z.int() })]).optional();

export const serviceSchema = z.strictObject({
  image: z.string().optional(),
  build: shortFor('context', build).optional(),
  platform,
  pull_policy: matching(/^(missing|if_not_present|build)$/, 'missing or build, since an image is fetched only once'),

  command: words,
  entrypoint: words,
  environment: assignments,
  env_file: oneOrMore(shortFor('path', z.strictObject({ path: ownPath, required: flag }))),
  working_dir: absolutePath.optional(),
  user: text.optional(),
  init: flag,
  tty: flag,
  stdin_open: flag,
  restart: matching(/^(no|false|always|unless-stopped|on-failure(:\d+)?)$/, 'no, always, unless-stopped or on-failure'),
  stop_signal: text.optional(),
  stop_grace_period: milliseconds,

  depends_on: byName(dependency),
  healthcheck: healthcheck.optional(),

  volumes: oneOrMore(volumeMount),
  tmpfs: oneOrMore(tmpfsMount),
  read_only: flag,

  hostname: z.string().optional(),
  container_name: z.string().optional(),
  networks: byName(z.strictObject({ aliases: oneOrMore(z.string()) })),
  network_mode: matching(
    /^(none|service:.+)$/,
    "none or service:NAME, since any other would reach the host's networks",
  ),
  links: oneOrMore(z.string()),
  extra_hosts: extraHosts,
  dns: oneOrMore(z.string()),
  dns_search: oneOrMore(z.string()),
  // Services reach every port of each other, and none is published.
  expose: oneOrMore(text),
  ports: oneOrMore(z.union([text, z.looseObject({ target: text })])),

  deploy: deploy.optional(),
  cpus: processors,
  mem_limit: bytes,
  mem_reservation: bytes,
  pids_limit: count,
  shm_size: bytes,
  ulimits: z.strictObject({ nofile: ulimit, nproc: ulimit, memlock: ulimit, stack: ulimit, core: ulimit }).default({}),
  cap_drop: oneOrMore(z.string()),
  security_opt: oneOrMore(
    matching(/^no-new-privileges([:=]true)?$/, 'no-new-privileges, since any other would loosen the sandbox'),
  ),
  labels: assignments,
});

export type Service = z.infer<typeof serviceSchema>;
export type Condition = z.infer<typeof dependency>['condition'];
