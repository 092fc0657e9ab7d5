import { hashOf } from '../fingerprint.ts';
import type { Claim } from './claims-file.ts';

export const lapses = {
  unrecorded: 'it is marked approved, but has no approval',
  claim: 'the claim has changed since it was approved',
  data: 'the data has changed since it was approved',
  both: 'the claim and the data have changed since it was approved',
} as const;
export type Lapse = keyof typeof lapses;

/** Of the content, so a file's layout and order of keys play no part. */
export function digestOf(value: unknown): string {
  return hashOf(value).slice(0, 16);
}

/** Two digests and not one, so that a lapse can say which of them moved. */
export function approvalOf({ text, figure, format, expect }: Claim, dataDigest: string): string {
  return `${digestOf({ text: text.replace(/\s+/g, ' '), figure, format, expect })}/${dataDigest}`;
}

export function lapseOf(claim: Claim, dataDigest: string): Lapse | null {
  if (claim.status !== 'approved') return null;
  const [, givenClaim, givenData] = /^([0-9a-f]{16})\/([0-9a-f]{16})$/.exec(claim.approval ?? '') ?? [];
  if (!givenClaim) return 'unrecorded';
  const isSameClaim = approvalOf(claim, dataDigest).startsWith(givenClaim);
  if (givenData === dataDigest) return isSameClaim ? null : 'claim';
  return isSameClaim ? 'data' : 'both';
}
