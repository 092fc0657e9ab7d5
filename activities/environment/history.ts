import { InputError } from '../../core/errors.ts';
import type { Task } from '../../core/tasks/task.ts';
import { outputText, type Sandbox } from '../sandbox/sandbox.ts';

const timeoutMs = 600_000;

export const prelude = `
set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
introduce() { git config user.name "\${name:-Developer}"; git config user.email "\${email:-developer@localhost}"; }`;

/** The dates are fixed, so that every run of a task starts from the same commit. */
const startAfresh = `${prelude}
rm -rf .git
command -v git >/dev/null || exit 0
export GIT_AUTHOR_DATE='2000-01-01T00:00:00Z' GIT_COMMITTER_DATE='2000-01-01T00:00:00Z'
git init -q --template=
git symbolic-ref HEAD refs/heads/main
introduce
git update-index --add -z --stdin
git -c core.logAllRefUpdates=false -c gc.auto=0 commit -q --allow-empty -m 'Start'`;

/**
 * Copies what is to be kept into a new repository and drops the old one, since git has more places to keep a commit
 * in than any list of clean-ups has covered. With $COMMIT, only the trees of that commit and of HEAD are kept.
 */
const cutBack = `${prelude}
cut() (
  cd "$1"
  git rev-parse --git-dir >/dev/null
  head=$(git rev-parse -q --verify HEAD) || head=
  branch=$(git symbolic-ref -q HEAD) || branch=
  name=$(git config user.name) || true
  email=$(git config user.email) || true
  base=
  [ -z "$2" ] || base=$(git rev-parse -q --verify "$2^{commit}") || { echo "it has no commit $2"; exit 1; }
  new=$PWD/.git-new
  git init -q --bare --template= "$new"
  if [ -n "$head" ]; then
    git --no-replace-objects rev-list --objects \${base:+--no-walk} $head $base >"$new/wanted"
    git pack-objects -q "$new/objects/pack/pack" <"$new/wanted" >/dev/null
    if [ -n "$base" ]; then
      printf '%s\\n' $head $base >"$new/shallow"
    elif [ -f .git/shallow ]; then
      grep -Fxf .git/shallow "$new/wanted" >"$new/shallow" || rm "$new/shallow"
    fi
    rm "$new/wanted"
  fi
  [ ! -f .git/info/exclude ] || { mkdir "$new/info"; cat .git/info/exclude >"$new/info/exclude"; }
  [ ! -d .git/modules ] || find . -path ./.git -prune -o -name .git -type f -exec rm {} +
  rm -rf .git
  mv "$new" .git
  git config core.bare false
  introduce
  [ -z "$branch" ] || git symbolic-ref HEAD "$branch"
  [ -n "$head" ] || exit 0
  git -c core.logAllRefUpdates=false update-ref --no-deref "\${branch:-HEAD}" $head
  git read-tree HEAD
)
if [ -e .git ]; then cut . "$COMMIT"; elif [ -n "$COMMIT" ]; then echo "the image has no repository there"; exit 1; fi
find . -path ./.git -prune -o -name .git -type d -prune -print | while IFS= read -r nested; do
  [ ! -d "$nested/objects" ] || cut "\${nested%/.git}" ''
done`;

/** Leaves the working directory's repositories with nothing that came after the starting state. */
export async function hideLaterHistory(
  sandbox: Sandbox,
  { name, repo }: Pick<Task, 'name' | 'repo'>,
  tracked: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const job = repo?.url
    ? { command: startAfresh, stdin: Buffer.from(tracked.map((path) => `${path}\0`).join('')) }
    : { command: cutBack, env: { COMMIT: repo?.commit ?? '' } };
  const result = await sandbox.run({ id: 'history', timeoutMs, signal, ...job });
  if (result.exitCode === 0) return;
  throw new InputError(
    `task "${name}": the history in ${sandbox.spec.workdir} could not be cut back: ${outputText(result).trim()}; ` +
      'mend the repository, or set [proctor] keep_history = true',
  );
}
