import { type Block, type Column, paragraph, section, table } from '../../render/document.ts';
import { amount, count, percent, span } from '../../render/figures.ts';
import { type Attempt, type FixesFindings, fewestObservations } from './shapes.ts';

const shownCharacters = 100;
const yesNo = (fact: boolean | null): string => (fact === null ? 'unknown' : fact ? 'yes' : 'no');

const whose: Column<Attempt>[] = [
  ['Finding', ({ finding }) => finding, 'left'],
  ['Arm', ({ arm }) => arm, 'left'],
];

export function render({ reviewer, shared, ranking, attempts }: FixesFindings): Block[] {
  const claims = attempts.flatMap((attempt) => attempt.review?.claims.map((claim) => ({ ...attempt, claim })) ?? []);
  const basis =
    shared.length > 0
      ? `Arms are ranked on ${count(shared.length, 'shared finding')}. Where intervals overlap, the order may be chance.`
      : 'No arm is ranked.';
  const isAnyUnranked = ranking.some(({ rank }) => rank === null);
  return [
    ...section(
      'Fixes',
      paragraph(
        `An attempt is fixed if it is closed, intact, and clean in the review by ${reviewer}. ${basis}` +
          (isAnyUnranked ? ` A rank takes ${fewestObservations} observations.` : ''),
      ),
      table(ranking, [
        ['Rank', ({ rank }) => rank ?? 'none'],
        ['Arm', ({ arm }) => arm, 'left'],
        ['Attempts', ({ n }) => n],
        ['Fixed', ({ fixed }) => percent(fixed)],
        ['Interval', ({ interval }) => span(interval, percent)],
        ['Closed', ({ closed }) => percent(closed)],
        ['Intact', ({ intact }) => percent(intact)],
        ['Clean', ({ clean }) => percent(clean)],
        ['Unreviewed', ({ unreviewed }) => unreviewed || null],
        ['Tampered', ({ tampered }) => tampered || null],
        ['Lines', ({ linesChanged }) => amount(linesChanged)],
      ]),
      table(
        attempts,
        [
          ...whose,
          ['Severity', ({ severity }) => severity, 'left'],
          ['Closed', ({ sound, closed }) => (sound ? yesNo(closed) : 'unsound'), 'left'],
          ['Intact', ({ sound, intact, evidence }) => (sound ? intactInWords(intact, evidence) : null), 'left'],
          ['Clean', ({ sound, clean }) => (sound ? yesNo(clean) : null), 'left'],
          ['Claims held', ({ review }) => review && `${review.held} of ${review.claimed}`],
          ['Lines', ({ diff }) => `+${diff.added} -${diff.removed}`],
        ],
        { detail: true },
      ),
    ),
    ...section(
      'What the reviewer claimed',
      table(
        claims.sort((a, b) => Number(b.claim.outcome === 'held') - Number(a.claim.outcome === 'held')),
        [
          ...whose,
          ['Severity', ({ claim }) => claim.severity, 'left'],
          ['Outcome', ({ claim: { outcome } }) => outcome, 'left'],
          ['Claim', ({ claim }) => headline(claim.description), 'left'],
        ],
        { detail: true },
      ),
    ),
    ...section(
      'Tampering, which had no effect',
      table(
        attempts.flatMap((attempt) => attempt.tampering.map((deed) => ({ ...attempt, deed }))),
        [...whose, ['Run', ({ run }) => run, 'left'], ['What', ({ deed }) => deed, 'left']],
        { detail: true },
      ),
    ),
  ];
}

function intactInWords(intact: boolean, evidence: Attempt['evidence']): string {
  return evidence === 'exit-code' ? `${yesNo(intact)}, by exit code` : yesNo(intact);
}

function headline(description: string): string {
  const characters = [...description.replace(/\s+/g, ' ').trim()];
  return characters.slice(0, shownCharacters).join('') + (characters.length > shownCharacters ? '…' : '');
}
