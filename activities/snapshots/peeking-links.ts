import type { ByteString } from '../sandbox/byte-strings.ts';
import { isWithin } from '../sandbox/paths.ts';

/** Hidden tests, reports, Proctor's own records, and the folders that offer a second way to any of them. */
const forbidden = ['tests', 'logs', 'solution', '.proctor', 'proc', 'dev'];
const mostLinksFollowed = 40;

/**
 * The links of a workspace through which a check could be handed its own answers, as with a result file that links to
 * the expected one. Other links out of the workspace stay, since a Python environment has them.
 */
export function peekingLinks(targets: ReadonlyMap<ByteString, ByteString>, workdir: ByteString): ByteString[] {
  const home = workdir.slice(1);
  const peeks = (path: ByteString): boolean => {
    const pending = `${home}/${path}`.split('/');
    let reached: string[] = [];
    for (let followed = 0; pending.length > 0; ) {
      const name = pending.shift() ?? '';
      const here = reached.join('/');
      // Elsewhere the image may have links of its own, so there is no telling where `..` leads.
      if (name === '..' && here !== '' && !isWithin(here, home) && !isWithin(home, here)) return true;
      if (name === '..') reached.pop();
      else if (name !== '' && name !== '.') reached.push(name);

      const next = reached.join('/');
      const target = next.startsWith(`${home}/`) ? targets.get(next.slice(home.length + 1)) : undefined;
      if (target === undefined) continue;
      if (++followed > mostLinksFollowed) return false;
      pending.unshift(...target.split('/'));
      reached = target.startsWith('/') ? [] : reached.slice(0, -1);
    }
    const end = reached.join('/');
    return (
      end === '' || (end !== 'dev/null' && !isWithin(end, home) && forbidden.some((folder) => isWithin(end, folder)))
    );
  };
  return [...targets.keys()].filter(peeks);
}
