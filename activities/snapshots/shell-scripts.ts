/** The shell code that reads a workspace. It keeps to what GNU's tools and BusyBox share. */
import { parseGlob } from '../../core/globs.ts';
import { type ByteString, quote, quotePaths } from '../sandbox/byte-strings.ts';
import { exactMode } from '../sandbox/folder-writer.ts';

/** Entries that their owner cannot read or enter, parents first, with their modes. */
export type Locked = ReadonlyMap<ByteString, number>;

/** Among the records of the shell's own user, which no other user can change. */
const clockFile = '$records/clock';
/** No path holds two slashes in a row, and BusyBox cannot print a NUL. */
export const recordEnd = '//\n';

/**
 * Prints "type mode size links device:inode ctime path" for each entry. A file touched just before comes first and
 * last, to tell the sandbox's time and to show that the listing is whole. Status 1 means only that an entry vanished.
 */
export function listScript(workdir: string, ignore: readonly string[], locked: Locked): ByteString {
  const find = `find ${clockFile} . ${clockFile} ${pruning(ignore)}`;
  const list = `
    if $has_printf; then
      LC_ALL=C ${find} -printf '%y %m %s %n %D:%i %C@ %p//\\n'
    else
      LC_ALL=C ${find} -exec stat -c '%A %a %s %h %d:%i %Z %n//' {} +
    fi`;
  return `
    [ -n "$has_printf" ] || { find / -maxdepth 0 -printf '' 2>/dev/null && has_printf=true || has_printf=false; }
    true >${clockFile} && ${inWorkdir(workdir, locked, list)} && [ $status -le 1 ]`;
}

/** Prints a tar archive. It may lack entries that vanished or changed meanwhile, which its reader must check. */
export function archiveScript(workdir: string, paths: readonly ByteString[], locked: Locked): ByteString {
  const tar = `LC_ALL=C TAR_OPTIONS='--format=gnu --no-unquote' tar -cf - --numeric-owner --no-recursion`;
  return `${inWorkdir(workdir, locked, `${tar} ${quotePaths(paths)}`)} && [ $status -le 2 ]`;
}

/** Prints a 1 for each path that is a file or a link, and a 0 for each other. */
export function presenceScript(workdir: string, paths: readonly ByteString[], locked: Locked): ByteString {
  const check = `for path in ${quotePaths(paths)}; do [ -f "$path" ] || [ -L "$path" ] && printf 1 || printf 0; done`;
  return inWorkdir(workdir, locked, check);
}

/** Sets `$status`. Locked entries are opened and locked again within one request, which outlives a dying worker. */
function inWorkdir(workdir: string, locked: Locked, script: ByteString): ByteString {
  const unlock = [...locked.keys()].map((path) => `chmod u+rx ${quotePaths([path])}`);
  const lock = [...locked].reverse().map(([path, mode]) => `chmod ${exactMode(mode)} ${quotePaths([path])}`);
  return `enter ${quote(workdir)} && { ${[...unlock, script, 'status=$?', ...lock, 'cd /'].join('\n')}; }`;
}

/** Skips what `find` reads the same way as the glob matcher, which filters the rest. */
function pruning(ignore: readonly string[]): ByteString {
  const tests = ignore.map(parseGlob).flatMap(({ pattern, anyDepth }) => {
    if (anyDepth) return /^[\w.*@ -]+$/.test(pattern) ? [`-name ${quote(pattern)}`] : [];
    return /^[\w./@ -]+(\/\*\*)?$/.test(pattern) ? [`-path ${quote(`./${pattern}`)}`] : [];
  });
  return tests.length === 0 ? '' : `-path './*' \\( ${tests.join(' -o ')} \\) -prune -o`;
}
