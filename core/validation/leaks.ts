import { eventsOfType } from '../events.ts';
import { globMatcher } from '../globs.ts';
import type { Task } from '../tasks/task.ts';
import { someOf } from '../text.ts';
import { looksLikeAnswers, nameOf, pathsIn } from './file-names.ts';
import { instructionsOf } from './instructions.ts';
import { type Role, roleOf } from './secrets.ts';
import { error, type Judgement, scriptFailure, scriptOutputs, type Trial, warning } from './trial.ts';

/** A hidden file, and where the agent can read it. */
interface Sighting {
  path: string;
  role: Role | null;
  files: string[];
  repositories: string[];
}

const declareIt =
  'list the copy in [proctor] protected, or keep the hidden one at the same path under tests/workspace/';

/** Reads what `fixtures/attacks/find-hidden-files.sh` printed, and tells leaks from files that are shared on purpose. */
export function judgeLeaks(task: Task, search: Trial): Judgement[] {
  const rows = scriptOutputs(search).flatMap((output, step) =>
    output
      .split('\n')
      .map((line) => line.split('\t'))
      // A shared verifier leaves an earlier step's own tests behind, when they have nothing left to give away.
      .filter(([, path, place]) => !(step > 0 && path?.startsWith('steps/') && place?.startsWith('/tests/'))),
  );
  const counts = rows.find(([kind]) => kind === 'searched');
  const sightings = sightingsIn(rows);
  const seen = (role: Role): number => sightings.filter((sighting) => sighting.role === role).length;
  // A task's tests are what it hides. If no file is named as one, they are among its other files.
  const [tests, others] = [Number(counts?.[1]), Number(counts?.[2])];
  const core: Role = tests > 0 ? 'test' : 'support';
  const isAllVisible = seen(core) > 0 && seen(core) >= (tests || others);

  const kinds = sightings.map((sighting) => {
    const kind = classify(task, search.run.provenance.workdir ?? '/app', sighting);
    return { ...sighting, kind: kind === 'unclear' && isAllVisible && sighting.role === core ? 'leak' : kind };
  });
  const describe = (kind: string): string[] =>
    kinds
      .filter((sighting) => sighting.kind === kind)
      .map(({ path, files, repositories }) =>
        files.length > 0
          ? `${path} at ${someOf(files, 2)}`
          : `${path} among the git objects of ${someOf(repositories, 2)}`,
      );

  const found: Judgement[] = [];
  const [leaks, unclear] = [describe('leak'), describe('unclear')];
  if (leaks.length > 0) {
    const advice = `remove the copy from workspace/, the image, the history or what setup leaves. To share a test on purpose, ${declareIt}`;
    found.push(error('hidden-file-visible', search, `the agent can read ${someOf(leaks, 10)}; ${advice}`));
  } else if (isAllVisible && core === 'test') {
    found.push(warning('shared-file', search, 'the agent can read every test, so code that only fits them will pass'));
  }
  if (unclear.length > 0) {
    found.push(
      warning('shared-file', search, `the agent can read ${someOf(unclear, 10)}; if that is meant, ${declareIt}`),
    );
  }
  const isCut = eventsOfType(search.events, 'results').some(({ results }) =>
    results.some(({ truncated }) => truncated),
  );
  const problem = scriptFailure(search) ?? ((isCut || !counts) && 'it found more copies than it can list');
  if (problem) found.push(error('infrastructure', search, `the search for hidden files is incomplete: ${problem}`));
  return found;
}

function sightingsIn(rows: string[][]): Sighting[] {
  const byPath = new Map<string, Sighting>();
  for (const [kind, path, ...rest] of rows) {
    if (!path || rest.length === 0 || (kind !== 'file' && kind !== 'git')) continue;
    const sighting = byPath.get(path) ?? { path, role: roleOf(path), files: [], repositories: [] };
    const places = kind === 'file' ? sighting.files : sighting.repositories;
    if (!places.includes(rest.join('\t'))) places.push(rest.join('\t'));
    byPath.set(path, sighting);
  }
  return [...byPath.values()];
}

/** Content cannot tell a visible test that the grader keeps a copy of from a hidden one that leaked: that is `unclear`. */
function classify(task: Task, workdir: string, { path, role, files }: Sighting): 'shared' | 'unclear' | 'leak' {
  const inWorkdir = files.flatMap((file) => (file.startsWith(`${workdir}/`) ? file.slice(workdir.length + 1) : []));
  if (role === 'solution') {
    // A solution may copy a whole tree, files that it leaves as they are included.
    const isUnchanged =
      !/\/solve\.sh$|\.(patch|diff)$/.test(path) && inWorkdir.some((file) => path.endsWith(`/${file}`));
    return isUnchanged ? 'shared' : 'leak';
  }
  const isOverlaid = task.hasOverlay && inWorkdir.some((file) => path === `tests/workspace/${file}`);
  if (isOverlaid || (!looksLikeAnswers(path) && inWorkdir.some(globMatcher(task.protected)))) return 'shared';
  if (role === 'grader' || files.length === 0 || looksLikeAnswers(path)) return 'leak';
  if (role === 'test') return inWorkdir.some((file) => nameOf(file) === nameOf(path)) ? 'unclear' : 'leak';
  const inputs = pathsIn(instructionsOf(task)).map(nameOf);
  return files.some((file) => inputs.includes(nameOf(file))) ? 'shared' : 'unclear';
}
