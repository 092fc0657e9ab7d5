import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claimOutcomes, type TriedClaim } from '../../core/findings/claim.ts';
import { findingTaskOf, type Ground, isInSuite } from '../../core/findings/finding-task.ts';
import { hashOf } from '../../core/fingerprint.ts';
import type { Run } from '../../core/run.ts';
import { nameOf, urlFrom } from '../from-commit/make-task.ts';
import type { Repository } from '../repository.ts';
import { writeTaskFolder } from '../task-folder.ts';

type Told = Omit<TriedClaim, 'outcome'>;

export interface Harvest {
  items: (Told & { folder: string })[];
  rejected: (Told & { reason: TriedClaim['outcome'] | 'in-tests' | 'exists'; detail: string })[];
}

/** Each claim that held becomes a folder, which is named by its script, so that collecting twice doubles none. */
export async function writeFindings(
  { ground, repository, out }: { ground: Ground; repository: Repository; out: string },
  run: Run,
  claims: readonly TriedClaim[],
): Promise<Harvest> {
  const harvest: Harvest = { items: [], rejected: [] };
  const { commit } = ground.repo;
  for (const { outcome, ...claim } of claims) {
    const folder = join(out, `${nameOf(repository)}-${commit.slice(0, 8)}-${hashOf(claim.script).slice(0, 6)}`);
    if (outcome !== 'held') {
      harvest.rejected.push({ ...claim, reason: outcome, detail: claimOutcomes[outcome] });
    } else if (isInSuite(ground, claim)) {
      harvest.rejected.push({ ...claim, reason: 'in-tests', detail: 'it is in files that a fixer may not change' });
    } else if (existsSync(folder)) {
      harvest.rejected.push({ ...claim, reason: 'exists', detail: `${folder} already exists` });
    } else {
      const metadata = {
        found_by: run.spec.model,
        found_in: run.id,
        ...(run.provenance.scripted && { found_by_script: true }),
        files: claim.files,
      };
      const repo = { url: urlFrom(folder, repository), commit };
      await writeTaskFolder(folder, findingTaskOf({ ...ground, repo }, claim, metadata));
      harvest.items.push({ ...claim, folder });
    }
  }
  return harvest;
}
