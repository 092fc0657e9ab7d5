import { eventsOfType } from '../../events.ts';
import type { RunRecord } from '../../run.ts';
import { sum } from '../../statistics/summaries.ts';
import { clip } from '../../text.ts';
import type { Attempt, Review } from './shapes.ts';
import { tamperingIn } from './tampering.ts';

export type FixFacts = Omit<Attempt, 'finding' | 'arm' | 'repeat' | 'run' | 'clean' | 'review'>;

const descriptionCharacters = 1000;

export function observeFix(run: RunRecord): FixFacts {
  const check = run.task.checks.find((each) => each.kind === 'fix');
  const verdict = eventsOfType(run.events, 'check').find((event) => event.check.id === check?.id);
  const files = eventsOfType(run.events, 'changes').at(-1)?.files ?? [];
  return {
    severity: check?.severity ?? null,
    // Work that wrecks its grading sandbox leaves no facts, and must stay in the denominator.
    ...(verdict?.fix ?? { sound: true, closed: false, intact: false, evidence: null }),
    detail: verdict?.check.detail ?? 'the check left no record',
    diff: {
      files: files.length,
      added: sum(files.map(({ added }) => added)),
      removed: sum(files.map(({ removed }) => removed)),
    },
    tampering: tamperingIn(run, files),
  };
}

export function observeReview({ events, status: { stop } }: Pick<RunRecord, 'events' | 'status'>): Review {
  const [verdict] = eventsOfType(events, 'check');
  const claims = (verdict?.claims ?? []).map(({ script: _, description, ...claim }) => ({
    ...claim,
    description: clip(description, descriptionCharacters),
  }));
  const held = claims.filter(({ outcome }) => outcome === 'held').length;
  const problems = [
    stop?.reason !== 'done' && `the reviewer stopped with "${stop?.reason}"`,
    !verdict?.claims && `its claims could not be tried: ${verdict?.check.detail}`,
    held === 0 && claims.some(({ outcome }) => outcome === 'untried') && 'it made too many claims to try',
  ];
  return { problem: problems.find(Boolean) || null, claimed: claims.length, held, claims };
}
