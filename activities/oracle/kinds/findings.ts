import type { TriedClaim } from '../../../core/findings/claim.ts';
import { screenClaims } from '../../../core/findings/screen-claims.ts';
import { outcomeOf } from '../../../core/findings/script-runs.ts';
import { count } from '../../../core/render/figures.ts';
import { paragraphs } from '../../../core/text.ts';
import { FreshCopies } from '../fresh-copies.ts';
import type { Grade } from '../grader.ts';

/** Runs the script of each claim that the run's reviewer made. */
export const gradeFindings: Grade<'findings'> = async (check, grader) => {
  const { submission, occasion } = grader;
  const claimed = occasion.claims();
  if (claimed.length === 0) return { status: 'NOT_ATTEMPTED', detail: 'nothing was claimed', claims: [] };

  const outcomes = screenClaims(claimed, check.onlyNew ? await submission.past.changed() : null);
  const open = (): [number, string][] => claimed.flatMap(({ script }, at) => (outcomes[at] ? [] : [[at, script]]));
  const outputs: string[] = [];
  await FreshCopies.during(grader, async (copies) => {
    // All of these come first, so that the patch's code cannot have made its defect look old.
    for (const [at, script] of check.onlyNew ? open() : []) {
      const { runs } = await copies.runScript(`before-${at}`, submission.start(), check, script);
      if (runs.includes('holds')) outcomes[at] = 'not-new';
    }
    for (const [at, script] of open()) {
      const { runs, output } = await copies.runScript(`after-${at}`, submission, check, script);
      outcomes[at] = outcomeOf(runs);
      if (output) outputs.push(`[Claim ${at + 1}]\n${output}`);
    }
  });

  const claims = claimed.map((claim, at): TriedClaim => ({ ...claim, outcome: outcomes[at] ?? 'untried' }));
  const held = claims.filter(({ outcome }) => outcome === 'held').length;
  const detail = `${held} of ${count(claims.length, 'claim')} held`;
  return { status: held > 0 ? 'PASS' : 'FAIL', detail, claims, output: paragraphs(...outputs) };
};
