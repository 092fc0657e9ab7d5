import { InputError } from '../errors.ts';
import { isInnerPath, type TreeEntry } from '../file-tree.ts';
import { quote } from '../parse.ts';
import { shellWord } from '../shell.ts';
import { textFile } from '../text-files.ts';
import { patchingFiles } from './apply-patch.ts';
import { evalPaths, evalScript, evaluationBy, splitEvalScript } from './eval-script.ts';
import type { Instance } from './instance.ts';
import { patchPaths } from './patch-paths.ts';
import { fill } from './placeholders.ts';

/** Each overrides what a row says. The texts may have placeholders. */
export interface ImportOptions {
  /** False for Proctor's default sandbox. */
  image?: string | false;
  test?: string;
  repo?: string;
  inImage?: boolean;
  workdir?: string;
  setup?: string;
  network?: boolean;
  timeout: number;
}

/** What task.toml is to hold, and the task's other files. */
export function taskOf(
  instance: Instance,
  options: ImportOptions,
  source: string,
): { settings: Record<string, unknown>; files: TreeEntry[] } {
  const { instance_id, repo, base_commit, version, patch, test_patch, eval_script } = instance;
  const refuse = (cause: string): never => {
    throw new InputError(`${source}: ${cause}`);
  };
  const image = options.image ? fill(options.image, instance) : (options.image ?? instance.image);
  const evaluation = options.test
    ? evaluationBy(fill(options.test, instance, shellWord))
    : eval_script && splitEvalScript(eval_script, source);
  if (image === undefined || !evaluation) {
    const flags = [image === undefined && '--image', !evaluation && '--test'].filter(Boolean);
    return refuse(`this is a classic row, which does not say how to run its tests; give ${flags.join(' and ')}`);
  }
  const isInImage = options.inImage || (image !== false && !!instance.image && !options.repo);
  const url = isInImage ? undefined : (urlOf(instance, options.repo) ?? refuse('"repo" must be OWNER/NAME'));

  const testPaths = patchPaths(test_patch ?? '');
  if (test_patch && testPaths.length === 0) refuse('"test_patch" is not a diff');
  for (const path of testPaths) {
    if (!isInnerPath(path)) refuse(`"test_patch" changes ${quote(path)}, which is outside the repository`);
  }

  const check = {
    id: 'resolved',
    kind: 'tests',
    run: `/${evalPaths.script}`,
    format: 'pytest-log',
    report: evalPaths.log,
    timeout_sec: options.timeout,
    fail_to_pass: instance.FAIL_TO_PASS,
    pass_to_pass: instance.PASS_TO_PASS,
  };
  const settings = {
    task: { name: instance_id },
    metadata: { repo, version },
    environment: {
      docker_image: image || undefined,
      workdir: options.workdir ?? (isInImage || eval_script ? '/testbed' : undefined),
      network_mode: options.network ? 'public' : 'no-network',
    },
    proctor: {
      repo: { url, commit: base_commit },
      setup: options.setup && fill(options.setup, instance, shellWord),
      // Grading runs git and Python, which must find no settings, hooks or bytecode of the agent's.
      ignore: ['.git', '__pycache__', '.pytest_cache'],
      protected: testPaths.map(globFor),
      checks: [check],
    },
  };
  const files = [
    textFile('instruction.md', `${instance.problem_statement.trim()}\n`),
    textFile(evalPaths.script, evalScript(evaluation, testPaths), 0o755),
    ...(test_patch ? [textFile(evalPaths.patch, test_patch)] : []),
    ...(patch ? patchingFiles(patch).map((entry) => ({ ...entry, path: `solution/${entry.path}` })) : []),
  ];
  return { settings, files };
}

function urlOf(instance: Instance, template: string | undefined): string | null {
  const { repo } = instance;
  // Rows that people write for their own repositories may say where these are.
  if (!template && /^(\/|(https?|ssh|file):\/\/|git@)/.test(repo)) return repo;
  const url = template ?? 'https://github.com/{repo}.git';
  const isName = /^[\w.-]+(\/[\w.-]+)?$/.test(repo) && isInnerPath(repo);
  return isName || !url.includes('{repo') ? fill(url, instance) : null;
}

/** Escapes do not hold inside braces, and without the braces a name with no slash would match at any depth. */
function globFor(path: string): string {
  const literal = path.replace(/[*[\]{}(),|!+@$^"\\]|(?<=\.)\./g, '?');
  return path.includes('/') ? literal : `{${literal},${literal}/**}`;
}
