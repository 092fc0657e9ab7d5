import type { CheckOf } from '../checks/check-definition.ts';
import { type Finding, firstOf } from '../matching/findings.ts';
import { quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import { tidy } from '../score.ts';
import type { Site } from './edits.ts';

export interface Mutant extends Site {
  path: string;
}

export interface Tried {
  mutant: Mutant;
  outcome: 'caught' | 'hung' | 'survived' | 'unbuilt';
}

export function judgeMutants(
  { threshold, partial }: Pick<CheckOf<'mutation'>, 'threshold' | 'partial'>,
  tried: readonly Tried[],
): Finding {
  const inOrder = tried.toSorted(({ mutant: a }, { mutant: b }) =>
    a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1,
  );
  const output = inOrder.map(({ mutant, outcome }) => `${outcome.padEnd(8)} ${describe(mutant)}`).join('\n');
  const built = tried.filter(({ outcome }) => outcome !== 'unbuilt').length;
  if (built === 0) {
    return { status: 'NOT_ATTEMPTED', detail: `none of ${count(tried.length, 'mutant')} builds`, output };
  }

  const survivors = inOrder.filter(({ outcome }) => outcome === 'survived').map(({ mutant }) => describe(mutant));
  const caught = built - survivors.length;
  const needed = Math.ceil(tidy(threshold * built));
  const survived = survivors.length > 0 ? `; survived: ${firstOf(survivors)}` : '';
  const detail = `the tests caught ${caught} of ${count(built, 'mutant')}, and must catch ${needed}${survived}`;
  if (caught >= needed) return { status: 'PASS', detail, output };
  return { status: 'FAIL', detail, output, ...(partial && { share: tidy(caught / needed) }) };
}

function describe({ path, line, original, fault }: Mutant): string {
  return `${quote(path)} line ${line}, ${quote(original, 60)} to ${quote(fault.text, 60)}`;
}
