import { type Attempt, isRegrade, lastAttempts } from '../comparison/attempts.ts';
import { oldestFirst, type RunSummary } from '../comparison/run-summary.ts';
import { NotFoundError } from '../errors.ts';
import { groupBy } from '../group-by.ts';
import { quote, suggest } from '../parse.ts';
import { exclusionsOf } from './exclusions.ts';
import { groupOf, isValid, ranked } from './groups.ts';
import { describeSetups, warningsAbout } from './setups.ts';
import {
  fewestRanked,
  type Leaderboard,
  type LeaderboardQuery,
  leaderboardLevel,
  type ScoreName,
  type TaskBoard,
} from './shapes.ts';
import { sharedTasks } from './shared-tasks.ts';

/** Each of `found` ends up either pooled or among the excluded. */
export function buildLeaderboard(
  found: readonly RunSummary[],
  attemptOf: (run: RunSummary) => Attempt,
  query: LeaderboardQuery = {},
): Leaderboard {
  const { rankBy = 'composite', agent: agents = [] } = query;
  refuseUnknownAgents(agents, found);
  const runs = oldestFirst(agents.length > 0 ? found.filter(({ agent }) => agents.includes(agent)) : found);
  // Or a task's own solution would head every board, and its attacks would choose the shared tasks.
  const isEntered = (run: RunSummary): boolean => !isRegrade(run) && (!run.isValidation || agents.length > 0);
  const attempts = lastAttempts(runs.filter(isEntered).map(attemptOf));
  const valid = attempts.filter(isValid);
  const excluded = exclusionsOf(runs, attempts);
  const excludedRuns = excluded.reduce((sum, { count }) => sum + count, 0);
  return {
    level: leaderboardLevel,
    minRuns: fewestRanked,
    rankBy,
    runs: { total: valid.length + excludedRuns, valid: valid.length, excluded: excludedRuns },
    setups: describeSetups(valid),
    overall: overallOf(attempts, query, rankBy),
    tasks: [...groupBy(attempts, ({ task }) => task.digest).values()]
      .flatMap((ofTask) => boardOf(ofTask, rankBy))
      .sort((a, b) => a.name.localeCompare(b.name)),
    excluded,
    warnings: warningsAbout(valid),
  };
}

/** A misspelt name would otherwise read as a board that the agent did not reach. */
function refuseUnknownAgents(agents: readonly string[], runs: readonly RunSummary[]): void {
  const known = [...new Set(runs.map(({ agent }) => agent))];
  const unknown = agents.find((agent) => !known.includes(agent));
  if (unknown !== undefined && known.length > 0)
    throw new NotFoundError(`none of these runs has the agent ${quote(unknown)}; ${suggest(unknown, known)}`);
}

function boardOf(attempts: readonly Attempt[], rankBy: ScoreName): TaskBoard[] {
  const groups = [...groupBy(attempts, ({ key }) => key)].flatMap(([key, ofKey]) => {
    const valid = ofKey.filter(isValid);
    const records = groupBy(
      valid.flatMap(({ result }) => result.checks),
      ({ id }) => id,
    );
    const checks = [...records].map(([id, all]) => ({
      id,
      category: all[0]?.category ?? null,
      passed: all.filter(({ status }) => status === 'PASS').length,
    }));
    return valid[0] ? { ...groupOf(valid[0].setup, ofKey), key, checks } : [];
  });
  return attempts[0] && groups.length > 0 ? [{ ...attempts[0].task, groups: ranked(groups, rankBy) }] : [];
}

function overallOf(attempts: readonly Attempt[], query: LeaderboardQuery, rankBy: ScoreName): Leaderboard['overall'] {
  const setups = [...groupBy(attempts, ({ setup }) => setup)]
    .map(([setup, all]) => ({ setup, all, valid: all.filter(isValid) }))
    .filter(({ valid }) => valid.length > 0)
    .map((entry) => ({ ...entry, digests: new Set(entry.valid.map(({ task }) => task.digest)) }));
  const rankable = setups.filter(({ valid }) => valid.length >= fewestRanked);
  const choosers = query.setup?.length || rankable.length === 0 ? setups : rankable;
  const prefer = query.setup?.length ? 'setups' : query.task?.length ? 'tasks' : 'both';
  const shared = new Set(
    sharedTasks(
      choosers.map(({ digests }) => digests),
      prefer,
    ),
  );
  // Two versions of a task are not two tasks, so only the one that was run last counts.
  const byName = new Map(attempts.filter(({ task }) => shared.has(task.digest)).map(({ task }) => [task.name, task]));
  const tasks = [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
  const counts = ({ task }: Attempt): boolean => byName.get(task.name)?.digest === task.digest;

  const entries = setups.map(({ setup, all, digests }) => {
    return { setup, all, missingTasks: tasks.filter(({ digest }) => !digests.has(digest)).length };
  });
  const whole = entries.filter(({ missingTasks }) => missingTasks === 0);
  return {
    tasks,
    groups: ranked(
      whole.map(({ setup, all }) => groupOf(setup, all.filter(counts))),
      rankBy,
    ),
    incomplete: entries.flatMap(({ setup, missingTasks }) => (missingTasks > 0 ? { setup, missingTasks } : [])),
  };
}
