import { z } from 'zod';
import { tidy } from './score.ts';

export const budgetSchema = z.strictObject({
  turns: z.int().positive().optional().describe("The agent's replies, the planner's included"),
  tokens: z.int().positive().optional().describe('Input, cached input included, plus output, over all roles'),
  seconds: z.number().positive().optional().describe('Working time: model calls and commands, and no waiting'),
  usd: z.number().positive().optional().describe("Dollars, at the models' prices"),
});
export type Budget = z.infer<typeof budgetSchema>;

/** What a budget is held against. Unlike usage it is never unknown: a reply without usage counts as an estimate. */
export const spendSchema = z.object({ turns: z.int(), tokens: z.int(), seconds: z.number(), usd: z.number() });
export type Spend = z.infer<typeof spendSchema>;
export type Unit = keyof Spend;

export const nothingSpent: Spend = { turns: 0, tokens: 0, seconds: 0, usd: 0 };

const unitNames: Record<Unit, string> = {
  seconds: 'seconds of working time',
  usd: 'dollars',
  tokens: 'tokens',
  turns: 'turns',
};
const units = Object.keys(unitNames) as Unit[];

export interface Meter {
  unit: Unit;
  used: number;
  limit: number;
}

/** One for each limit that the budget sets. */
export function metersOf(budget: Budget, spent: Spend): Meter[] {
  return units.flatMap((unit) => (budget[unit] === undefined ? [] : { unit, used: spent[unit], limit: budget[unit] }));
}

/** From 80% of a limit, what is left has to be spent with care. */
export function isNearlySpent({ used, limit }: Meter): boolean {
  return used >= tidy(limit * 0.8);
}

export function describeMeter(meter: Meter): string {
  return `${Number(meter.used.toFixed(4))} of ${describeLimit(meter)}`;
}

export function describeLimit({ unit, limit }: Meter): string {
  return `${Number(limit.toFixed(4))} ${unitNames[unit]}`;
}

export function addSpend(spent: Spend, more: Partial<Spend>): Spend {
  return Object.fromEntries(units.map((unit) => [unit, tidy(spent[unit] + (more[unit] ?? 0))])) as Spend;
}

/**
 * What remains of a budget, divided by the `sessions` still to run, for the `index`th of those that start together.
 * Turns and tokens round down, so the shares never add up to more than remains; the last few go one to a session.
 */
export function shareOf(budget: Budget, spent: Spend, sessions: number, index = 0): Budget {
  const shares = metersOf(budget, spent).map(({ unit, used, limit }) => {
    const left = Math.max(0, limit - used);
    const isWhole = unit === 'turns' || unit === 'tokens';
    return [unit, isWhole ? Math.floor(left / sessions) || Number(index < left) : tidy(left / sessions)];
  });
  return Object.fromEntries(shares);
}
