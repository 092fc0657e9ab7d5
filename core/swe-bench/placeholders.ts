import { InputError } from '../errors.ts';
import { suggest } from '../parse.ts';
import type { Instance } from './instance.ts';
import { patchPaths } from './patch-paths.ts';

/** The shell's own `${name}` and `{a,b}` are not placeholders. */
const placeholder = /(?<!\$)\{([a-z_]+)\}/g;

const words: Record<string, (instance: Instance) => string[]> = {
  instance_id: ({ instance_id }) => [instance_id],
  // Docker Hub takes no capitals or double underscores, so SWE-bench's images spell the id this way.
  image_id: ({ instance_id }) => [instance_id.toLowerCase().replaceAll('__', '_1776_')],
  repo: ({ repo }) => [repo],
  repo_name: ({ repo }) => repo.split('/').slice(-1),
  version: ({ version }) => [version ?? ''],
  test_files: testFilesOf,
};

export function checkPlaceholders(flag: string, template: string): void {
  for (const [found, name = ''] of template.matchAll(placeholder)) {
    if (!Object.hasOwn(words, name)) {
      throw new InputError(`${flag}: there is no placeholder ${found}; ${suggest(name, Object.keys(words))}`);
    }
  }
}

export function fill(template: string, instance: Instance, spell = (word: string): string => word): string {
  return template.replace(placeholder, (found, name: string) => words[name]?.(instance).map(spell).join(' ') ?? found);
}

/** The lists name the files that must run. The test patch may lack some of them, and have helpers and data too. */
function testFilesOf({ FAIL_TO_PASS, PASS_TO_PASS, test_patch = '' }: Instance): string[] {
  const listed = [...FAIL_TO_PASS, ...PASS_TO_PASS].flatMap((id) => /^(.+?)::/.exec(id)?.[1] ?? []);
  return listed.length > 0 ? [...new Set(listed)] : patchPaths(test_patch).filter((path) => path.endsWith('.py'));
}
