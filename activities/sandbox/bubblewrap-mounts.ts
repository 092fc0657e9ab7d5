import { readdir, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import { hostCommand, systemPath } from './host-command.ts';
import { isWithin } from './paths.ts';

const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** What toolchains read from `/etc`. The rest of it may hold secrets. */
const settingsPattern = /^(alternatives|ld\.so\..*|ld-musl.*|python[\d.]*|java.*|perl|fonts|terminfo|crypto-policies)$/;
const settings = [
  ...['os-release', 'debian_version', 'mime.types', 'protocols', 'services'],
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates/extracted'],
  ...['pki/ca-trust', 'pki/tls/certs', 'pki/tls/cert.pem', 'pki/tls/openssl.cnf'],
].map((name) => `/etc/${name}`);

/** The part of the host that a sandbox sees, all of it read-only. */
export interface Toolchains {
  /** Each is mounted at its own path, if the host has it. */
  paths: string[];
  links: { path: string; target: string }[];
  searchPath: string;
}

export async function findToolchains(node = process.execPath): Promise<Toolchains> {
  const configured = (await readdir('/etc')).filter((name) => settingsPattern.test(name));
  const toolchains: Toolchains = {
    paths: [...settings, ...configured.map((name) => `/etc/${name}`)],
    links: [],
    searchPath: systemPath,
  };
  for (const path of systemFolders) {
    const target = await readlink(path).catch(() => null);
    if (target) toolchains.links.push({ path, target });
    else toolchains.paths.push(path);
  }
  await addNode(toolchains, await realpath(node));
  return toolchains;
}

/** A Node from a version manager lives in a home, so it is mounted file by file and brings nothing else along. */
async function addNode(toolchains: Toolchains, node: string): Promise<void> {
  const bin = dirname(node);
  if (!systemPath.split(':').includes(bin)) toolchains.searchPath = `${bin}:${systemPath}`;
  if (isSystemPath(node)) return;
  const libraries = (await hostCommand('ldd', [node]).catch(() => '')).match(/\/\S+(?= \(0x)/g) ?? [];
  const npm = join(bin, '../lib/node_modules/npm');
  toolchains.paths.push(node, npm, ...libraries.map(normalize).filter((library) => !isSystemPath(library)));
  for (const name of ['npm', 'npx']) {
    toolchains.links.push({ path: join(bin, name), target: join(npm, `bin/${name}-cli.js`) });
  }
}

export function isSystemPath(path: string): boolean {
  return systemFolders.some((folder) => isWithin(path, folder));
}

/** Whether a sandbox would find a program of this name. A link to one in a home leads nowhere there. */
export async function isSystemProgram(name: string): Promise<boolean> {
  const places = systemPath.split(':').map((folder) => realpath(join(folder, name)).catch(() => ''));
  return (await Promise.all(places)).some(isSystemPath);
}

/** Arguments that mount the toolchains, and cover each hidden path that one of them would show. */
export async function mountArguments({ paths, links }: Toolchains, hidden: readonly string[]): Promise<string[]> {
  const resolved = await Promise.all(hidden.map((path) => realpath(path).catch(() => '')));
  const shown = [...new Set(resolved)].filter((path) => paths.some((toolchain) => isWithin(path, toolchain)));
  const outermost = shown.filter((path) => !shown.some((other) => other !== path && isWithin(path, other)));
  const masks = await Promise.all(
    outermost.map(async (path) =>
      (await stat(path)).isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path],
    ),
  );
  // Left to itself, bubblewrap gives a mount's missing parents a mode that only their owner can enter.
  const parents = [...new Set(paths.map(dirname))].flatMap((parent) => ['--dir', parent]);
  return [
    ...parents,
    ...paths.flatMap((path) => ['--ro-bind-try', path, path]),
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...masks.flat(),
  ];
}
