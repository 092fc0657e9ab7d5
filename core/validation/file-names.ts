/** What a file's name says about it, by the conventions of the common languages and runners. */

const testName = /^test_.*\.py$|[._-](test|spec)\.\w+$|^test[._-].*\.[cm]?[jt]sx?$|Tests?\.(java|kt|cs)$|\.bats$/;
const answerName = /hidden|secret|expected|answer|golden|solution/i;
const settingsName =
  /^(\..*|(package|tsconfig|jsconfig).*\.json|.*[.-]lock(\.\w+)?|.*\.(config\.\w+|ini|cfg)|(pyproject|Cargo)\.toml|go\.(mod|sum)|requirements.*\.txt|(conftest|__init__|setup)\.py|LICEN[CS]E.*|README.*|Dockerfile|Makefile)$/;
const vendored = /(^|\/)(node_modules|site-packages|vendor|\.git)\//;

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const looksLikeTest = (path: string): boolean => testName.test(nameOf(path));

export const looksLikeAnswers = (path: string): boolean => answerName.test(nameOf(path));

export const looksLikeSource = (path: string): boolean => /\.([cm]?[jt]sx?|py|sh|rb|go|rs|java|c|cc|cpp|h)$/.test(path);

/** A manifest, a tool's settings or somebody else's code, of which a second copy gives nothing away. */
export const isBoilerplate = (path: string): boolean => settingsName.test(nameOf(path)) || vendored.test(path);

/** The words of a text that could be files' paths, such as `out/answer.txt`. */
export function pathsIn(text: string): string[] {
  const words = text.split(/[^\p{L}\p{N}_./-]+/u).map((word) => word.replace(/\.+$/, ''));
  return [...new Set(words.filter((word) => /[^./]\.[a-z][a-z\d]{1,5}$/.test(word) && !/^\/\/|\.\./.test(word)))];
}
