import { z } from 'zod';
import { InputError } from '../errors.ts';
import { parseInput, quote, suggest } from '../parse.ts';
import { mainService } from './harbor.ts';
import { withoutRefused } from './refusals.ts';
import { type Condition, type Service, serviceSchema } from './service.ts';
import { assignments, flag, matching, name, text } from './values.ts';

const mostServices = 32;

/** A network's or a volume's `name` is only for finding it from outside, which nothing may do. */
const shared = { name: z.string().optional(), labels: assignments };
const network = z.strictObject({ ...shared, driver: matching(/^bridge$/, 'bridge'), internal: flag, attachable: flag });
const volume = z.strictObject({ ...shared, driver: matching(/^local$/, 'local') });

const projectSchema = z.strictObject({
  version: text.optional(),
  name: z.string().optional(),
  services: z.record(
    name,
    z.preprocess((service) => service ?? {}, serviceSchema),
  ),
  networks: z.record(name, network.nullable()).nullish(),
  volumes: z.record(name, volume.nullable()).nullish(),
});

/** A Compose file whose variables have been replaced, and whose names all lead somewhere. */
export interface Project {
  /** Each comes after those that it depends on. A task's always include `main`. */
  services: Map<string, Service>;
  /** The networks that never lead outside. */
  internal: Set<string>;
}

/** Without a sandbox among its services, `main` is a name like any other. */
export function parseProject(document: Record<string, unknown>, source: string, { hasSandbox = true } = {}): Project {
  const file = parseInput(projectSchema, withoutRefused(document, source), source);
  const services = new Map(
    Object.entries({ ...(hasSandbox && { [mainService]: serviceSchema.parse({}) }), ...file.services }),
  );
  if (services.size > mostServices) throw new InputError(`${source}: it has more than ${mostServices} services`);
  const declared = {
    services: [...services.keys()],
    networks: ['default', ...Object.keys(file.networks ?? {})],
    volumes: Object.keys(file.volumes ?? {}),
  };
  for (const [name, service] of services) {
    const problem = problemOf(name, service, hasSandbox) ?? danglingName(service, declared);
    if (problem) throw new InputError(`${source}: ${quote(`services.${name}`)} ${problem}`);
  }
  const internal = new Set(declared.networks.filter((name) => file.networks?.[name]?.internal));
  return { services: inOrder(services, source), internal };
}

/** The service whose network this one shares, if any. */
export function networkOwnerOf({ network_mode }: Service): string | undefined {
  return /^service:(.+)$/.exec(network_mode ?? '')?.[1];
}

export function dependenciesOf(service: Service): Record<string, { condition: Condition; required?: boolean }> {
  const implied = [...service.links.map((link) => link.split(':')[0]), networkOwnerOf(service)];
  const started = implied.flatMap((name) => (name ? [[name, { condition: 'service_started' }] as const] : []));
  return { ...Object.fromEntries(started), ...service.depends_on };
}

function problemOf(name: string, service: Service, hasSandbox: boolean): string | undefined {
  if (service.network_mode && Object.keys(service.networks).length > 0) {
    return 'has both network_mode and networks; remove one';
  }
  const finished = service.depends_on[mainService]?.condition === 'service_completed_successfully';
  if (finished && hasSandbox) return 'waits for main to finish, which it never does; remove that condition';
  if (name !== mainService || !hasSandbox)
    return service.image || service.build ? undefined : 'has neither an image nor a build';
  if (service.read_only) return 'has read_only, and the sandbox must be writable; remove it';
  if (networkOwnerOf(service)) return "shares another service's network; give that one network_mode: service:main";
  return undefined;
}

function danglingName(
  service: Service,
  declared: Record<'services' | 'networks' | 'volumes', string[]>,
): string | undefined {
  const used = {
    services: Object.keys(dependenciesOf(service)),
    networks: Object.keys(service.networks),
    volumes: service.volumes.flatMap((mount) => (mount.kind === 'volume' && mount.source ? [mount.source] : [])),
  };
  for (const section of ['services', 'networks', 'volumes'] as const) {
    const missing = used[section].find((name) => !declared[section].includes(name));
    if (missing === undefined) continue;
    const next = declared[section].length > 0 ? suggest(missing, declared[section]) : 'add it there';
    return `names ${quote(missing)}, which is not among the file's ${section}; ${next}`;
  }
  return undefined;
}

/** Goes by name where the order is free, so that it does not depend on how the file was stored. */
function inOrder(services: ReadonlyMap<string, Service>, source: string): Map<string, Service> {
  const ordered = new Map<string, Service>();
  const visit = (name: string, waiting: string[]): void => {
    const service = services.get(name);
    if (!service || ordered.has(name)) return;
    const chain = [...waiting, name];
    if (waiting.includes(name)) {
      throw new InputError(`${source}: services wait for each other (${chain.join(' → ')}); remove one dependency`);
    }
    for (const other of Object.keys(dependenciesOf(service)).sort()) visit(other, chain);
    ordered.set(name, service);
  };
  for (const name of [...services.keys()].sort()) visit(name, []);
  return ordered;
}
