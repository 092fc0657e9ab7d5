import type { TreeEntry } from '../file-tree.ts';
import { textFile } from '../text-files.ts';

const script = `#!/bin/bash
# Applies patch.diff as SWE-bench does, or else changes nothing. Its step "git apply --reject" is
# left out, because that succeeds only where the first does.
diff="$(cd "$(dirname "$0")" && pwd)/patch.diff"

three_way() {
  git update-index -q --refresh
  git apply --3way "$diff"
}

fuzzy() {
  patch --batch --forward --fuzz=5 -p1 --no-backup-if-mismatch --reject-file=- -i "$diff" ||
    git apply --check --reverse "$diff"
}

# These two can fail halfway, so each is first tried on a copy.
rehearsed() (
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  cp -a . "$copy" && (cd "$copy" && "$1") && "$1" >/dev/null 2>&1
)

git apply "$diff" || rehearsed three_way || rehearsed fuzzy
`;

/** A `solve.sh` that applies a patch, with the patch beside it. */
export function patchingFiles(patch: string): TreeEntry[] {
  return [textFile('solve.sh', script, 0o755), textFile('patch.diff', patch)];
}
