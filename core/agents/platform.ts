/** What a program must be built for, to run in a sandbox. */
export interface Platform {
  cpu: 'x64' | 'arm64';
  libc: 'glibc' | 'musl';
}

/** Where an external agent's things are in a sandbox. All but its home are read-only. */
export const places = {
  runtime: '/.proctor/runtime',
  relay: '/.proctor/relay',
  agent: '/.proctor/agent',
  home: '/proctor/home',
} as const;

/** Prints what `platformFrom` reads. */
export const platformScript = `
for file in /lib64/ld-linux-x86-64.so.2 /lib/ld-linux-aarch64.so.1 /lib/ld-musl-*.so.1 /usr/lib/libstdc++.so.6; do
  [ ! -e "$file" ] || echo "$file"
done`;

/** An image's platform, from the loaders that it has, or why no agent can run in it. */
export function platformFrom(listing: string): Platform | string {
  const [musl, glibc] = [/ld-musl-(\w+)/.exec(listing), /ld-linux-([\w-]+)/.exec(listing)];
  // A Debian image may have musl beside glibc, and Alpine a glibc loader that is only a shim.
  const isMusl = musl !== null && (glibc === null || listing.includes('libstdc++'));
  const machine = (isMusl ? musl : glibc)?.[1];
  if (machine === undefined) return 'it has neither glibc nor musl for x86-64 or ARM64; use an image that has';
  if (!/^(x86.64|aarch64)$/.test(machine)) return `it is for ${machine}; use an image for x86-64 or ARM64`;
  if (isMusl && !listing.includes('libstdc++')) return 'it lacks the C++ library; add it with: apk add libstdc++';
  return { cpu: machine === 'aarch64' ? 'arm64' : 'x64', libc: isMusl ? 'musl' : 'glibc' };
}

const runtimeVersion = '1.4.5';

/** The relay and Pi run on Bun, whose makers publish one self-contained file for each platform on npm. */
export function runtimePackage(platform: Platform): string {
  return `${runtimeName(platform)}@${runtimeVersion}`;
}

/** Left to itself, Bun would read the workspace's `.env` and `bunfig.toml`, and try to install what is missing. */
export function runtimeCommand(platform: Platform, script: string): string[] {
  const program = `${places.runtime}/node_modules/${runtimeName(platform)}/bin/bun`;
  return [program, '--no-env-file', '--no-install', '--config=/dev/null', script];
}

/** The baseline builds need no AVX, which emulators lack. */
function runtimeName({ cpu, libc }: Platform): string {
  const musl = libc === 'musl' ? '-musl' : '';
  return cpu === 'x64' ? `@oven/bun-linux-x64${musl}-baseline` : `@oven/bun-linux-aarch64${musl}`;
}
