import { type Document, list, paragraph, table } from '../render/document.ts';
import { count } from '../render/figures.ts';
import { type EvaluatedClaim, type Evaluation, remarksOn } from './evaluate.ts';

export function tally(claims: readonly EvaluatedClaim[]): string {
  const parts = (['approved', 'in review', 'draft', 'rejected'] as const).flatMap((status) => {
    const { length } = claims.filter((claim) => claim.status === status);
    if (length === 0) return [];
    return status === 'draft' ? count(length, status) : `${length} ${status}`;
  });
  return `${count(claims.length, 'claim')}${parts.length > 0 ? ': ' : ''}${parts.join(', ')}.`;
}

export function claimsDocument({ claims }: Evaluation): Document {
  return [
    ...table(claims, [
      ['Claim', ({ id }) => id, 'left'],
      ['Status', ({ status }) => status, 'left'],
      ['Figure', ({ formatted }) => formatted, 'left'],
      ['Holds', ({ holds }) => (holds === null ? null : holds ? 'yes' : 'no'), 'left'],
      ['Text', ({ text }) => text, 'left'],
    ]),
    ...list(claims.flatMap((claim) => remarksOn(claim).map((remark) => `${claim.id}: ${remark}.`))),
    paragraph(tally(claims)),
  ];
}
