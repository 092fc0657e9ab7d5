import { globMatcher } from '../globs.ts';
import { quote, suggest } from '../parse.ts';
import type { Task } from '../tasks/task.ts';
import type { History } from './history.ts';
import { lastDayOf, recordsOf } from './records.ts';

const recordLine = /^\W{0,4}(ruled[- _]?out|limit|warn|record[- _]?id|supersedes|expires|provenance)\W{0,3}:/i;
const nearKey =
  /^(ruled?_?out|rule-out|limits|warn(ing)?s|warning|recordid|supercedes|supersede|superseded|expir[ey]d?)$/i;

/** What a task's history was meant to say and does not. Its arms would silently be told something else. */
export function idleRecords({ history }: Pick<Task, 'history'>): string[] {
  if (!history) return [];
  const records = recordsOf(history);
  const ids = records.flatMap(({ id }) => id ?? []);
  const paths = records.flatMap((record) => record.paths);
  const ofCommits = history.commits.flatMap((commit, index) => {
    const record = records[index] as (typeof records)[number];
    const problems = [
      ...unreadLines(commit),
      ...record.supersedes
        .filter((id) => !ids.includes(id))
        .map((id) => `it supersedes ${quote(id)}, which no record has for its id; ${suggest(id, ids)}`),
      /^\d+[-/.]\d+/.test(record.expires ?? '') &&
        !lastDayOf(record) &&
        `it never expires, as ${quote(record.expires ?? '')} is not a date such as 2025-06-30`,
    ];
    return problems.flatMap((problem) => (problem ? `commit ${index + 1}: ${problem}` : []));
  });
  const unmatched = (history.paths ?? []).filter((glob) => !paths.some(globMatcher([glob])));
  return [...ofCommits, ...unmatched.map((glob) => `paths: no commit touches ${quote(glob)}`)];
}

function unreadLines({ message, trailers }: History['commits'][number]): string[] {
  const lines = message
    .split('\n')
    .slice(1)
    .filter((line) => recordLine.test(line.trim()));
  const isRead = (line: string): boolean =>
    trailers.some(([key, value]) => line.startsWith(key) && value.startsWith(line.replace(/^[^:]*:/, '').trim()));
  const unread = lines.find((line) => !isRead(line));
  const rule = 'trailers stand together in the last paragraph, and a line that goes on is indented';
  return [
    ...(unread ? [`git does not read ${quote(unread, 40)} as a trailer, so no arm is told of it; ${rule}`] : []),
    ...trailers.flatMap(([key]) => (nearKey.test(key) ? `${quote(key)} is not a trailer of a record` : [])),
  ];
}
