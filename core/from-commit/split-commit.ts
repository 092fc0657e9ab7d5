import { globMatcher } from '../globs.ts';
import type { Change } from './change.ts';
import { type Commands, conventionsOf } from './conventions.ts';
import { changedDependencies } from './dependencies.ts';
import { Rejection } from './rejection.ts';

export interface SplitCommit {
  /** The changes to the tests, and to the settings that they are run with. */
  hidden: Change[];
  source: Change[];
  /** The files in which the commit asks for packages that its parent did not. */
  dependencies: string[];
  protected: string[];
  ignore: string[];
}

/** Parts a commit into what grades and what is graded. `paths` are all those of the commit and of its parent. */
export function splitCommit(changes: readonly Change[], paths: readonly string[], commands: Commands): SplitCommit {
  const submodule = changes.find(({ before, after }) => before?.kind === 'folder' || after?.kind === 'folder');
  if (submodule) {
    throw new Rejection('submodule', `it changes the submodule ${submodule.path}, whose files a task does not have`);
  }

  const { tests, settings, installed } = conventionsOf(paths, commands);
  const [isTest, isHidden] = [globMatcher(tests), globMatcher([...tests, ...settings])];
  if (!changes.some(({ path, after }) => after && isTest(path))) {
    throw new Rejection('no-tests', 'it adds or changes no test file; if it does, name such files with --test-files');
  }

  const source = changes.filter(({ path }) => !isHidden(path));
  const dependencies = changedDependencies(changes.filter(({ path }) => !isTest(path)));
  if (source.length === 0) {
    if (dependencies.length > 0) throw lacksDependencies(dependencies);
    throw new Rejection('no-source', 'it changes no source file, only tests and the settings that they are run with');
  }

  // Grading would never see a fix to an ignored path.
  const holdsSource = (glob: string): boolean => source.map(({ path }) => path).some(globMatcher([glob]));
  return {
    hidden: changes.filter(({ path }) => isHidden(path)),
    source,
    dependencies,
    protected: [...new Set([...tests, ...settings])],
    ignore: [...new Set([...installed.filter((glob) => !holdsSource(glob)), ...(commands.ignore ?? [])])],
  };
}

export function lacksDependencies(files: readonly string[], evidence?: Rejection['evidence']): Rejection {
  const detail = `it changes dependencies in ${files.join(', ')}, and setup installs only those of its parent`;
  return new Rejection('dependencies', `${detail}; have --setup or --image supply the new ones`, evidence);
}
