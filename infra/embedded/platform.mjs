// Plain JavaScript with no dependencies, because the bootstrap asks before anything is installed.
import { existsSync, readFileSync } from 'node:fs';

/** @typedef {{ node: string, os: string, arch: string, musl: boolean }} Platform */

/** @returns {Platform} */
function thisPlatform() {
  const libraries = '/proc/self/maps';
  const musl = existsSync(libraries) && readFileSync(libraries, 'utf8').includes('/ld-musl-');
  return { node: process.versions.node, os: process.platform, arch: process.arch, musl };
}

/**
 * Why Proctor cannot run here, or null if it can.
 * @param {Platform} platform
 * @returns {string | null}
 */
export function platformProblem({ node, os, arch, musl } = thisPlatform()) {
  const [major = 0, minor = 0] = node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    return `Proctor needs Node 20.19 or later, and this is ${node}; install a newer Node.`;
  }
  if (!['linux', 'darwin'].includes(os) || !['x64', 'arm64'].includes(arch)) {
    return `Proctor runs on Linux and macOS, on x64 and arm64, and this is ${os} on ${arch}; on Windows, use WSL 2.`;
  }
  if (musl) {
    return "Temporal's worker needs glibc, and this system has musl, as Alpine does; use a system or image such as Debian.";
  }
  return null;
}
