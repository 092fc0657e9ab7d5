import { globMatcher } from '../globs.ts';

const usualTests = [
  ...['test', 'tests', '__tests__', 'spec', 'e2e', 'test-utils', 'test_utils'],
  ...['fixtures', '__fixtures__', '__mocks__', 'testdata', 'test-data', 'test_data'],
  ...['*.test.*', '*.spec.*', '*.test-d.*', '*_test.*', '*-test.*', 'test_*.py', 'tests.py'],
  ...['test.{js,cjs,mjs,ts}', 'test-*.{js,cjs,mjs,ts}'],
];
const snapshots = ['__snapshots__', '*.snap', '*.snapshot'];

const ecosystems = [
  {
    signs: ['package.json'],
    settings: [
      ...['package.json', '.npmrc', 'vite.config.*', 'vitest.*.{js,cjs,mjs,ts,mts,json}'],
      ...['jest.*.{js,cjs,mjs,ts,json}', 'setupTests.*', 'babel.config.*', '.babelrc*', '.mocharc*'],
    ],
    installed: ['node_modules', '.pnpm-store'],
  },
  {
    signs: ['*.py'],
    settings: ['conftest.py', 'pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'],
    installed: ['.venv', 'venv', '.tox', '*.egg-info', '__pycache__', '.pytest_cache'],
  },
];

export interface Commands {
  test: string;
  setup?: string;
  /** In place of the usual names of test files. */
  testFiles?: string[];
  ignore?: string[];
}

/** Globs for the parts of a repository that are not its source. */
export interface Conventions {
  tests: string[];
  /** What decides how the tests are run. Whoever may change it may also forge their results. */
  settings: string[];
  installed: string[];
}

export function conventionsOf(paths: readonly string[], commands: Commands): Conventions {
  const isUsed = (...globs: string[]): boolean => paths.some(globMatcher(globs));
  const used = ecosystems.filter(({ signs }) => isUsed(...signs));
  const words = commands.test.split(/[\s;&|()'"]+/).map((word) => word.replace(/^\.\//, ''));
  const scripts = words.filter((word) => /^[\w./-]+\.(ba)?sh$/.test(word) && paths.includes(word));
  return {
    tests: [
      ...(commands.testFiles ?? usualTests.filter((glob) => isUsed(glob))),
      ...snapshots.filter((glob) => isUsed(glob)),
    ],
    settings: [
      ...used.flatMap(({ settings }) => settings),
      ...scripts,
      ...(words.includes('make') ? ['Makefile'] : []),
    ],
    installed: [...used.flatMap(({ installed }) => installed), ...targetsOf(commands.setup ?? '')],
  };
}

/** The folders in which a setup command says that it puts Python's packages. */
function targetsOf(setup: string): string[] {
  const targets =
    /\b(?:(?:venv|virtualenv)(?: +--[\w-]+)* +|pip3? install [^;&|]*?(?:--target[ =]|-t ))(?:\.\/)?(\.?\w[\w./-]*)/g;
  return [...setup.matchAll(targets)].map(([, folder = '']) => folder.replace(/\/+$/, ''));
}
