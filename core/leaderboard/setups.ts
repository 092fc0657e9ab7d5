import type { Attempt } from '../comparison/attempts.ts';
import { type Conditions, valueIn } from '../comparison/conditions.ts';
import { describeMixture, mixturesIn } from '../comparison/differences.ts';
import { groupBy } from '../group-by.ts';
import { shortHash } from '../render/figures.ts';
import { someOf } from '../text.ts';
import type { SetupEntry } from './shapes.ts';

/** Names each set-up by its agent and model, and by the fields in which it departs from most others of that name. */
export function describeSetups(valid: readonly Attempt[]): SetupEntry[] {
  const bySetup = groupBy(valid, ({ setup }) => setup);
  const byName = groupBy([...bySetup.values()], ([first]) => (first ? nameOf(first) : ''));
  return [...byName].flatMap(([name, setups]) => {
    const samples = samplesOf(setups);
    const conditions = samples.map((sample) => sample.conditions);
    const varying = mixturesIn(conditions).filter(({ field, follows }) => follows.length === 0 && field !== 'task');
    const usual = new Map(varying.map(({ field }) => [field, commonest(conditions, field)]));
    return samples.map(({ setup, agent, model, scripted, conditions }) => {
      const marks = [...usual].flatMap(([field, common]) => {
        const value = valueIn(conditions, field);
        return value === undefined || value === common ? [] : `${field}=${value}`;
      });
      const label = `${name}${scripted ? ' (scripted)' : ''}${marks.length > 0 ? ` ${someOf(marks)}` : ''}`;
      return { setup, label, agent, model, scripted };
    });
  });
}

/** The reference agent goes without saying. */
function nameOf({ agent, model, conditions: { fields } }: Attempt): string {
  const version = fields.get('agent.version')?.replaceAll('"', '');
  return [agent !== 'reference' && agent, version, fields.get('agent.command'), model].filter(Boolean).join(' ');
}

/** What a reader would take to be equal, and is not: budgets between set-ups, and what no hash covers within one. */
export function warningsAbout(valid: readonly Attempt[]): string[] {
  const distinct = (attempts: readonly Attempt[]): Conditions[] => [...new Set(attempts.map((one) => one.conditions))];
  const budgets = mixturesIn(distinct(valid))
    .filter(({ field }) => field.startsWith('budget.'))
    .map((mixture) => `Budgets are not equal: ${describeMixture(mixture)}.`);
  const drifts = [...groupBy(valid, ({ setup }) => setup)].flatMap(([setup, attempts]) =>
    mixturesIn(distinct(attempts))
      .filter(({ field, follows }) => ![field, ...follows].includes('task') && !/^(budget\.|network$)/.test(field))
      .map((mixture) => `Set-up ${shortHash(setup)} pools runs in which ${describeMixture(mixture)}.`),
  );
  return [...budgets, ...drifts];
}

/** One attempt of each set-up, on the same task where that can be had, since a task brings its own budget. */
function samplesOf(setups: readonly Attempt[][]): Attempt[] {
  const byTask = groupBy(setups.flat(), ({ task }) => task.digest);
  const reach = new Map(
    [...byTask].map(([digest, attempts]) => [digest, new Set(attempts.map((one) => one.setup)).size]),
  );
  const reachOf = ({ task }: Attempt): number => reach.get(task.digest) ?? 0;
  return setups.map((attempts) =>
    attempts.reduce((best, one) =>
      (reachOf(one) - reachOf(best) || one.task.digest.localeCompare(best.task.digest)) > 0 ? one : best,
    ),
  );
}

/** The first of the commonest, so that of two set-ups the older is the plain one. */
function commonest(conditions: readonly Conditions[], field: string): string | undefined {
  const byValue = [...groupBy(conditions, (one) => valueIn(one, field))];
  return byValue.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}
