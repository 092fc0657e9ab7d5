import { expect, test } from 'vitest';
import { hideLaterHistory } from '../../../activities/environment/history.ts';
import { describeOn, shell, TestBed } from '../sandbox/test-bed.ts';

/** Two commits of the past, and the fix on a tag, a remote ref, a stash, the reflog, a note and no ref at all. */
const leaky = `
  git init -q -b trunk . && git config user.name Dev && git config user.email dev@localhost
  commit() { echo "$1" >code && git add code && git commit -qm "$1"; }
  commit first; commit second; base=$(git rev-parse HEAD)
  commit CANARY-tag; git tag fixed; git gc -q; git reset -q --hard $base
  commit CANARY-remote; git update-ref refs/remotes/origin/trunk HEAD; git reset -q --hard $base
  commit CANARY-reflog; git reset -q --hard $base
  echo CANARY-stash >code; git stash -q; git notes add -m CANARY-note
  echo CANARY-dangling | git hash-object -w --stdin >/dev/null`;

const leaks = `{ git cat-file --batch-all-objects --batch; find .git -type f -exec cat {} +; } | grep -ac CANARY || true`;
const signal = new AbortController().signal;

describeOn(['docker', 'bubblewrap'], (available) => {
  const bed = new TestBed(available);

  test('a repository keeps its past, its branch and its changes, and nothing later, at any depth', async () => {
    const sandbox = await bed.create();
    await shell(sandbox, `${leaky}; echo edited >code; mkdir 'a lib'; cd 'a lib'; ${leaky}`);
    expect(Number(await shell(sandbox, leaks))).toBeGreaterThan(5);

    await hideLaterHistory(sandbox, { name: 'task', repo: null }, [], signal);
    expect(await shell(sandbox, `${leaks}; cd 'a lib'; ${leaks}`)).toBe('0\n0\n');
    expect(await shell(sandbox, 'git log --all --reflog --format=%s%d; git fsck; git status -suno')).toBe(
      'second (HEAD -> trunk)\nfirst\n M code\n',
    );
  });

  test("an image's repository keeps only HEAD and the named commit, under their own ids", async () => {
    const sandbox = await bed.create();
    const commit = (await shell(sandbox, `${leaky}; commit patched; echo $base`)).trim();
    await hideLaterHistory(sandbox, { name: 'task', repo: { url: null, commit } }, [], signal);
    expect(await shell(sandbox, `${leaks}; git fsck --no-dangling; git log --format=%s; git show ${commit}:code`)).toBe(
      '0\npatched\nsecond\n',
    );
  });

  test("a commit's files become a repository of one commit, those that it ignores included", async () => {
    const sandbox = await bed.create();
    await shell(sandbox, `${leaky}; echo '*.log' >.gitignore; touch -- kept.log '-é *'`);
    const repo = { url: 'somewhere', commit: 'abcdef0' };
    await hideLaterHistory(sandbox, { name: 'task', repo }, ['.gitignore', 'code', 'kept.log', '-é *'], signal);
    expect(await shell(sandbox, `${leaks}; git log --all --format=%s; git ls-files | wc -l; git status -s`)).toBe(
      '0\nStart\n4\n',
    );
  });

  test('a repository that the image was to hold, and does not, is the fault of the task', async () => {
    const task = { name: 'task', repo: { url: null, commit: 'abcdef0' } };
    await expect(hideLaterHistory(await bed.create(), task, [], signal)).rejects.toThrow('has no repository there');
  });
});
