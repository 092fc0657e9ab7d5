import type { History } from '../../core/memory/history.ts';
import { git } from '../snapshots/git.ts';

/** Git has rules of its own for what counts as a trailer, and the agent will see what git makes of a message. */
export async function withTrailers(history: History): Promise<History> {
  const commits: History['commits'] = [];
  for (const commit of history.commits) {
    const lines = await git('/', ['interpret-trailers', '--parse', '--no-divider'], `${commit.message.trimEnd()}\n`);
    const found = [...lines.toString().matchAll(/^([^:\n]+): ?([^\n]*)/gm)];
    commits.push({ ...commit, trailers: found.map(([, key = '', value = '']) => [key, value]) });
  }
  return { ...history, commits };
}
