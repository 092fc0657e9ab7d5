import { InputError } from '../errors.ts';
import { isObject } from '../json.ts';
import { quote } from '../parse.ts';

const reachesHost = 'would reach the host';
const outsideStack = 'would reach outside this set of services';
const unsupported = 'is not supported';

/** Compose's own keys that are refused. Any other that Proctor does not know is refused as unknown. */
const refused = {
  file: { [unsupported]: ['include', 'secrets', 'configs', 'models'] },
  services: {
    [reachesHost]: [
      ...['privileged', 'cap_add', 'devices', 'device_cgroup_rules', 'gpus', 'pid', 'ipc', 'uts', 'userns_mode'],
      ...['cgroup', 'cgroup_parent', 'sysctls', 'runtime', 'use_api_socket', 'provider', 'oom_kill_disable'],
      ...['oom_score_adj', 'logging'],
    ],
    [outsideStack]: ['external_links', 'volumes_from'],
    [unsupported]: ['extends', 'profiles', 'secrets', 'configs', 'scale', 'develop', 'post_start', 'pre_stop'],
  },
  networks: {
    [reachesHost]: ['driver_opts'],
    [outsideStack]: ['external'],
    'would keep two copies from running side by side': ['ipam'],
  },
  volumes: { [reachesHost]: ['driver_opts'], [outsideStack]: ['external'] },
};

/** The document without the refused keys that ask for nothing, such as `privileged: false`. Any other is an error. */
export function withoutRefused(document: Record<string, unknown>, source: string): Record<string, unknown> {
  const problems: string[] = [];
  const sift = (table: unknown, reasons: Record<string, string[]>, prefix: string): unknown => {
    if (!isObject(table)) return table;
    const kept = Object.entries(table).filter(([key, value]) => {
      const reason = Object.keys(reasons).find((each) => reasons[each]?.includes(key));
      const asksForNothing = [null, false, 'false', ''].includes(value as string) || JSON.stringify(value) === '[]';
      if (reason && !asksForNothing) problems.push(`${source}: ${quote(prefix + key)} ${reason}; remove it`);
      return !reason;
    });
    return Object.fromEntries(kept);
  };

  const sifted = sift(document, refused.file, '') as Record<string, unknown>;
  for (const section of ['services', 'networks', 'volumes'] as const) {
    const tables = sifted[section];
    if (!isObject(tables)) continue;
    sifted[section] = Object.fromEntries(
      Object.entries(tables).map(([name, table]) => [name, sift(table, refused[section], `${section}.${name}.`)]),
    );
  }
  if (problems.length > 0) throw new InputError(problems.slice(0, 10).join('\n'));
  return sifted;
}
