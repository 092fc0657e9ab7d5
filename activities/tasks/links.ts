import { InputError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import type { TaskTree } from './task-tree.ts';

/** Path parts to walk for one link before calling it a loop. */
const mostSteps = 256;

const partDepths = new Map<string | undefined, number>([
  ['cheats', 2],
  ['steps', 3],
]);

/**
 * Each part of a task (workspace/, tests/, one cheat...) is placed in a sandbox on its own and under another name.
 * A link that leaves its part, even to come back, would there reach the sandbox's files or the hidden tests.
 */
export function refuseEscapingLinks(tree: TaskTree, source: string): void {
  for (const entry of tree.values()) {
    if (entry.kind !== 'link') continue;
    const problem = problemOf(entry.path, tree);
    if (problem) {
      const cause = `the link to ${quote(entry.target)} ${problem}`;
      throw new InputError(`${source}/${entry.path}: ${cause}; replace it with a copy`);
    }
  }
}

/** Resolves the link as the kernel would, one part at a time, since `..` after a link is not what it looks like. */
function problemOf(link: string, tree: TaskTree): string | null {
  const position = link.split('/');
  const remaining = position.splice(partDepths.get(position[0]) ?? 1);
  if (remaining.length === 0) return 'is not inside a folder such as workspace/ or tests/';
  const partDepth = position.length;
  const escapes = `leads out of ${position.join('/')}/`;

  for (let step = 0; step < mostSteps; step += 1) {
    const name = remaining.shift();
    if (name === undefined) return null;
    if (name === '..') {
      if (position.length === partDepth) return escapes;
      position.pop();
    } else if (name !== '.' && name !== '') {
      const entry = tree.get([...position, name].join('/'));
      if (entry?.kind !== 'link') position.push(name);
      else if (entry.target.startsWith('/')) return escapes;
      else remaining.unshift(...entry.target.split('/'));
    }
  }
  return 'is part of a loop, or of too long a chain';
}
