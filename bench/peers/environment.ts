import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { note } from '../../cli/output.ts';
import { runProgram } from '../programs.ts';

export const versions = { harbor: '0.26.0', inspect: '0.3.298', openai: '3.76.1', restic: '0.18.1' };

// The channel's later builds of Compose give their version as "dev", which Inspect refuses.
const tools = ['python=3.12', 'uv=0.12.21', 'docker-compose=2.40.1', `restic=${versions.restic}`];
const packages = { harbor: `harbor==${versions.harbor}`, inspect: `inspect-ai==${versions.inspect}` };

export type Peer = keyof typeof packages;

/** Runs a peer's command in `folder`. */
export type PeerCommand = (folder: string, args: string[], variables?: Record<string, string>) => Promise<string>;

/** Installs a peer below `root`, where it also has its home. It sees none of the user's keys and settings. */
export async function installPeer(root: string, peer: Peer): Promise<PeerCommand> {
  note(`    installing ${packages[peer]}`);
  const [prefix, home] = [join(root, 'prefix'), join(root, 'home')];
  const bin = (name: string): string => join(prefix, 'bin', name);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await runProgram('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...tools]);
  const wanted = [packages[peer], `openai==${versions.openai}`];
  await runProgram(bin('uv'), ['pip', 'install', '--quiet', '--python', bin('python'), ...wanted]);

  const link = async (program: string, folder: string, name: string): Promise<void> => {
    await mkdir(join(home, folder), { recursive: true });
    await symlink(bin(program), join(home, folder, name));
  };
  await link('docker-compose', '.docker/cli-plugins', 'docker-compose');
  // Inspect's checkpoints would otherwise download this version of restic to here.
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  await link('restic', '.cache/inspect_ai/bin', `restic_${versions.restic}_linux_${architecture}`);

  const { PATH, DOCKER_HOST } = process.env;
  return (folder, args, variables) =>
    runProgram(bin(peer), args, { cwd: folder, env: { PATH, DOCKER_HOST, HOME: home, ...variables } });
}

/** For both peers. A network, or the ten seconds' grace before a kill, would cost them more than the work does. */
export const quickContainer = { network_mode: 'none', init: true, stop_grace_period: '0s', working_dir: '/app' };
