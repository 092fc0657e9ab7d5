import { z } from 'zod';
import { InputError } from '../errors.ts';
import { quote, suggest } from '../parse.ts';
import { commandCheck } from './command.ts';
import { composeCheck } from './compose.ts';
import { detectCheck } from './detect.ts';
import { filesCheck } from './files.ts';
import { findingsCheck } from './findings.ts';
import { fixCheck } from './fix.ts';
import { httpCheck } from './http.ts';
import { inductionCheck, proposalsCheck } from './induction.ts';
import { mutationCheck } from './mutation.ts';
import { openapiCheck } from './openapi.ts';
import { patternCheck } from './pattern.ts';
import { planningCheck } from './planning.ts';
import { rewardCheck } from './reward.ts';
import { testsCheck } from './tests.ts';

export const checkDefinitionSchema = z
  .discriminatedUnion('kind', [
    commandCheck,
    testsCheck,
    rewardCheck,
    filesCheck,
    patternCheck,
    mutationCheck,
    fixCheck,
    findingsCheck,
    planningCheck,
    detectCheck,
    inductionCheck,
    proposalsCheck,
    composeCheck,
    httpCheck,
    openapiCheck,
  ])
  .meta({ id: 'CheckDefinition' });
export type CheckDefinition = z.infer<typeof checkDefinitionSchema>;
export type CheckOf<Kind extends CheckDefinition['kind']> = Extract<CheckDefinition, { kind: Kind }>;

/** As `inNeedsOrder`, and an `openapi` check comes after every `http` check, whose exchanges it judges. */
export function inGradingOrder(checks: readonly CheckDefinition[]): string[] {
  const recording = checks.filter(({ kind }) => kind === 'http').map(({ id }) => id);
  const waiting = checks.map(({ id, kind, needs }) => ({
    id,
    needs: kind === 'openapi' ? [...needs, ...recording] : needs,
  }));
  return inNeedsOrder(waiting).map(({ id }) => id);
}

/**
 * The checks as declared, except that each comes after those that it needs.
 * Throws an `InputError` when there is no such order: for a repeated id, an unknown need or a cycle.
 */
export function inNeedsOrder<Check extends Pick<CheckDefinition, 'id' | 'needs'>>(checks: readonly Check[]): Check[] {
  const byId = new Map<string, Check>();
  for (const check of checks) {
    if (byId.has(check.id)) throw new InputError(`two checks have the id ${quote(check.id)}; rename one of them`);
    byId.set(check.id, check);
  }

  const ordered = new Set<Check>();
  function place(check: Check, waiting: readonly string[]): void {
    if (ordered.has(check)) return;
    if (waiting.includes(check.id)) {
      const cycle = [...waiting.slice(waiting.indexOf(check.id)), check.id].map((id) => quote(id));
      throw new InputError(`check ${cycle.join(' needs ')}, so it can never run; remove one of these needs`);
    }
    for (const id of check.needs) {
      const needed = byId.get(id);
      if (!needed) {
        const hint = suggest(id, [...byId.keys()]);
        throw new InputError(`check ${quote(check.id)} needs ${quote(id)}, which is not a check; ${hint}`);
      }
      place(needed, [...waiting, check.id]);
    }
    ordered.add(check);
  }
  for (const check of checks) place(check, []);
  return [...ordered];
}
