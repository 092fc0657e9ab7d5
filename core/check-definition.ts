import { z } from 'zod';
import { InputError } from './errors.ts';
import { quote, suggest } from './parse.ts';

const common = {
  id: z.string(),
  weight: z.number().positive(),
  category: z.string().optional(),
  timeoutSeconds: z.number().positive(),
  needs: z.array(z.string()).describe('Checks that must pass before this one runs'),
  notAttemptedExit: z.int().optional().describe('The exit code that means that the thing under test is absent'),
  run: z.string().describe('Run by the shell in the working directory'),
};

export const checkDefinitionSchema = z
  .discriminatedUnion('kind', [
    z.object({
      kind: z.literal('command'),
      ...common,
      expect: z.string().optional().describe('A regular expression that the output must match, in multi-line mode'),
    }),
    z.object({
      kind: z.literal('tests'),
      ...common,
      report: z.string().describe('The absolute path of the JUnit XML file that `run` writes'),
      require: z.array(z.string()).describe('Tests that must be present and pass, by name or classname.name'),
    }),
    z.object({
      kind: z.literal('reward'),
      ...common,
      rewardKey: z.string().optional().describe('Which number of reward.json counts'),
    }),
  ])
  .meta({ id: 'CheckDefinition' });
export type CheckDefinition = z.infer<typeof checkDefinitionSchema>;

/** The one reading of a `command` check's `expect`, for validating it and for grading with it. */
export function expectPattern(expect: string): RegExp {
  return new RegExp(expect, 'm');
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
