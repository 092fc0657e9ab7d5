import dockerignore from '@balena/dockerignore';

/** Tests paths against the text of a `.dockerignore`. */
export function ignoreMatcher(patterns: string): (path: string) => boolean {
  const ignored = dockerignore.default({ ignorecase: false }).add(patterns);
  return (path) => ignored.ignores(path);
}
