import { toolCallsOf } from '../conversation.ts';
import { eventsOfType, type RunEvent } from '../events.ts';
import { limits } from '../limits.ts';
import { readToolCall } from '../tools.ts';
import type { Claim, ClaimOutcome } from './claim.ts';

/** Every valid call of `report_finding`, with its files relative to the working directory. */
export function claimsOf(events: readonly RunEvent[], workdir: string): Claim[] {
  const relative = (path: string): string =>
    (path.startsWith(`${workdir}/`) ? path.slice(workdir.length + 1) : path).replace(/^(\.\/)+|(:\d+([-:]\d+)?)$/g, '');
  return eventsOfType(events, 'reply')
    .flatMap(({ parts }) => toolCallsOf(parts))
    .map((call) => readToolCall(call, ['report_finding']))
    .flatMap((request) => ('input' in request && request.name === 'report_finding' ? request.input : []))
    .map((claim) => ({ ...claim, files: claim.files.map((path) => relative(path.toWellFormed())) }));
}

/** For each claim, why its script is not to be run, or null. `touched` is null where any file may hold a defect. */
export function screenClaims(claims: readonly Claim[], touched: readonly string[] | null): (ClaimOutcome | null)[] {
  const scripts = new Set<string>();
  return claims.map(({ files, script }) => {
    if (touched && !files.some((file) => touched.includes(file))) return 'untouched';
    if (scripts.has(script.trim())) return 'duplicate';
    scripts.add(script.trim());
    return scripts.size > limits.claimsTried ? 'untried' : null;
  });
}
