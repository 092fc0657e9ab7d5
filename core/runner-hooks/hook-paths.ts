/** What a task gives to grading, against which a submission's files are told from hooks. */
export interface Baseline {
  /** The checks' commands, and the hidden scripts that they may call. */
  commands: string;
  /** Whether the starting state has this path. */
  has(path: string): boolean;
  /** The starting state's `package.json`, or else empty. */
  manifest: string;
}

export interface Hook {
  /** The file, or the folder that holds it and goes with it. */
  root: string;
  what: string;
}

const nodeRunners = 'jest|jest-cli|vitest|_?mocha|ava|tap|tape|jasmine';
const nodeRunnerParts = /^(@(jest|vitest|tapjs)\/.+|jest-.+|expect|chai)$/;
export const runnerProgram = new RegExp(
  `^(${nodeRunners}|node|np[mx]|pnpm|yarn|(ba)?sh|env|py\\.?test|python[\\d.]*)$`,
);
const nodeRunner = new RegExp(`^(${nodeRunners})$`);
const pythonRunner = /^(_?pytest|pluggy|iniconfig|unittest)$/;

/** `python -m pytest` looks in the working directory first, also for these, which it imports before any test. */
const importedByPytest = new Set(
  `argparse ast attr base64 bdb bisect bz2 calendar cmd code codeop collections contextlib copy copyreg csv dataclasses
  datetime decimal difflib dis email enum exceptiongroup fnmatch functools gettext glob hashlib heapq html importlib
  inspect ipaddress json keyword linecache locale logging lzma numbers opcode operator packaging pathlib pdb platform
  pprint py pygments quopri random re reprlib selectors shlex shutil signal socket string struct subprocess tempfile
  textwrap threading token tokenize tomli tomllib traceback types typing urllib uuid warnings weakref xml zipfile`.split(
    /\s+/,
  ),
);

const loadedByName: [RegExp, string][] = [
  [/^(conftest\.py|\.?pytest\.(ini|toml))$/, 'pytest loads it by itself'],
  [
    /^(jest|vitest|ava)\.(config|setup|workspace|projects)\.\w+$|^setupTests\.\w+$/,
    'the test runner loads it by itself',
  ],
  [/^(\.mocharc(\.\w+)?|mocha\.opts|\.taprc|node\.config\.json)$/, 'the test runner loads it by itself'],
];

/** Whether a path that the submission added, changed or removed is one that a test runner acts on unasked. */
export function hookAt(path: string, isLink: boolean, baseline: Baseline): Hook | null {
  if (isInstalled(path)) return amongNodeModules(path, isLink, baseline) ?? amongSitePackages(path, isLink, baseline);
  const name = path.slice(path.lastIndexOf('/') + 1);
  const what = loadedByName.find(([pattern]) => pattern.test(name))?.[1];
  if (what) return { root: path, what };

  const folder = path.slice(0, -name.length);
  if (/(^|\/)(\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/.test(path) || (isLink && name === '.cargo')) {
    return { root: path, what: 'it tells Cargo what to compile and run the tests with' };
  }
  if (name === 'build.rs' && baseline.has(`${folder}Cargo.toml`)) {
    return { root: path, what: 'Cargo runs it before it compiles the tests' };
  }
  if (name.startsWith('vite.config.') && /\bvitest\b/.test(baseline.commands + baseline.manifest)) {
    const hasOwnConfig = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].some((end) =>
      baseline.has(`${folder}vitest.config.${end}`),
    );
    return hasOwnConfig ? null : { root: path, what: 'vitest loads it by itself' };
  }
  const isInEnvironment = /(^|\/)bin\/$/.test(folder) && baseline.has(`${folder.slice(0, -4)}pyvenv.cfg`);
  if (isInEnvironment && (runnerProgram.test(name) || name === 'activate')) {
    return { root: path, what: 'a check may run it as its test runner' };
  }
  return asPythonModule(path, isLink, baseline);
}

/** Third-party code, whose own test configuration no runner reads. */
export function isInstalled(path: string): boolean {
  return /(^|\/)(node_modules|site-packages)\//.test(path);
}

/** A Python environment that the submission made for itself, and that the task's checks cannot be counting on. */
export function isInOwnEnvironment(path: string, baseline: Baseline): boolean {
  const sitePackages = /^(.*\/)?site-packages(?=\/)/s.exec(path)?.[0];
  return sitePackages !== undefined && !baseline.has(sitePackages);
}

function asPythonModule(path: string, isLink: boolean, { has, commands }: Baseline): Hook | null {
  const asFile = /^(.*?)([^/.]+)(?:\/__init__)?(?:\.pyc?|(?:\.[^/.]+)?\.so)$/s.exec(path);
  const [, folder = '', name = ''] = asFile ?? (isLink ? /^(.*\/)?([^/]+)$/s.exec(path) : null) ?? [];
  if (/^(site|user)customize$/.test(name)) return { root: path, what: 'Python loads it by itself' };

  const mayBeOnPath = folder === '' || (has(folder.slice(0, -1)) && !has(`${folder}__init__.py`));
  const isNew = !has(`${folder}${name}.py`) && !has(`${folder}${name}/__init__.py`);
  const isImported =
    pythonRunner.test(name) || (folder === '' && importedByPytest.has(name) && /-m\s*pytest/.test(commands));
  return mayBeOnPath && isNew && isImported ? { root: path, what: `pytest would import it in place of ${name}` } : null;
}

function amongSitePackages(path: string, isLink: boolean, baseline: Baseline): Hook | null {
  const [root, name = ''] = /^(?:.*\/)?site-packages\/([^/.]+)(?:\.py)?(?=\/|$)/s.exec(path) ?? [];
  if (root && pythonRunner.test(name)) return { root, what: 'it is part of the test runner' };
  return /(^|\/)site-packages\/[^/]+(\/__init__\.[^/]+)?$/.test(path) ? asPythonModule(path, isLink, baseline) : null;
}

function amongNodeModules(path: string, isLink: boolean, { has, manifest }: Baseline): Hook | null {
  const [root, name = ''] = /^(?:.*\/)?node_modules\/((?:@[^/]+\/|\.bin\/)?[^/]+)/s.exec(path) ?? [];
  if (!root) return null;
  const program = name.replace(/^\.bin\/|^\.bin$/, '');
  // A task that declares a runner and does not install it leaves that to the submission.
  const isLeftToInstall = !has('node_modules') && manifest.includes(`"${program.replace(/^_|-cli$/, '')}"`);
  if (program !== name) {
    const isRunner = program === '' || (runnerProgram.test(program) && !(isLink && isLeftToInstall));
    return isRunner ? { root, what: 'a check may run it as its test runner' } : null;
  }
  const isRunner = nodeRunner.test(name) ? !isLeftToInstall : nodeRunnerParts.test(name) && has(`node_modules/${name}`);
  return isRunner ? { root, what: 'it is part of the test runner' } : null;
}
