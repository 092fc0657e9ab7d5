import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import { SandboxBrokenError, SandboxLostError, type SandboxSpec } from './backend.ts';
import { transferDeadlineMs } from './connection.ts';
import type { Container } from './docker-container.ts';
import { guestsFolder, outputFolder, stateFolder } from './shell-scripts.ts';

const unknownUser = 67;

/** Takes USER[:GROUP] from the arguments, and sets `$owner` and `$uid`. */
const findUser = `
PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH
owner=$1 probe=${guestsFolder}/probe-$$; shift
command -v chown >/dev/null || { echo "its image has no chown command; install it there"; exit 1; }
true >$probe || exit
chown -- "$owner" $probe || { rm $probe; exit ${unknownUser}; }
set -e
uid=$(stat -c %u $probe); rm $probe`;

const handOver = `${findUser}
keep=$1 workdir=$2; shift 2
chown "$uid" ${stateFolder} ${outputFolder}
[ -d "$workdir" ] || { mkdir -p "$workdir"; chown "$owner" "$workdir"; }
for folder; do mkdir -p "$folder"; chown "$owner" "$folder"; done
$keep || find -H "$workdir" "$@" -xdev ! -user "$uid" -exec chown -h "$owner" {} +`;

const admit = `${findUser}
[ "$uid" != "$(stat -c %u ${stateFolder})" ] || exit 0
chmod 711 ${stateFolder} ${outputFolder}
set -- ${guestsFolder}/output/$uid ${guestsFolder}/$uid
umask 077; mkdir -p "$@"; chown "$uid" "$@"`;

/** Gives the sandbox's own user its folders. */
export function handOverFolders(container: Container, user: string, spec: SandboxSpec): Promise<void> {
  return asRoot(container, handOver, user, [String(spec.keepOwners === true), spec.workdir, ...spec.folders]);
}

/** Gives any other user a place for its jobs. By now a command may have removed that user. */
export function admitGuest(container: Container, user: string): Promise<void> {
  return asRoot(container, admit, user, []).catch((error) => {
    throw error instanceof InputError ? new SandboxBrokenError(error.message) : error;
  });
}

async function asRoot(container: Container, script: string, user: string, args: string[]): Promise<void> {
  const { exitCode, output } = await container.run(
    { Cmd: ['sh', '-c', script, 'sh', user, ...args], User: '0:0' },
    transferDeadlineMs,
  );
  if (exitCode === 0) return;
  if (exitCode === unknownUser) {
    throw new InputError(`the image has no user ${quote(user)}; add it there, or name one that it has, or a uid`);
  }
  if (!(await container.isRunning())) throw new SandboxLostError(`${container.title} is no longer running`);
  throw new SandboxBrokenError(`${container.title} cannot be used: ${output.trim() || 'its shell does not answer'}`);
}
