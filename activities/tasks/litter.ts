const systemLitter = /(^|\/)(\.DS_Store|\._[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/;

/** Whether an operating system made this path by itself. */
export function isSystemLitter(path: string): boolean {
  return systemLitter.test(path);
}

/** Whether a path of a task's folder is no part of the task. A repository inside workspace/ is part of it. */
export function isLeftOut(path: string): boolean {
  return /^\.git(\/|$)/.test(path) || isSystemLitter(path);
}
