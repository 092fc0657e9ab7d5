import { labelOf } from '../../../core/checks/detect.ts';
import { limits } from '../../../core/limits.ts';
import { quote } from '../../../core/parse.ts';
import type { Work } from '../../inspection/detect.ts';
import { withInspector } from '../../inspection/inspector.ts';
import { outputText } from '../../sandbox/job.ts';
import type { Account } from '../account.ts';
import type { Grade, Grader } from '../grader.ts';

/** Passes unless the work shows what the matchers look for. Each matcher is one of its cases, which fails if it fires. */
export const gradeDetect: Grade<'detect'> = async ({ anyOf, allOf, timeoutSeconds }, grader) => {
  const matchers = [...anyOf, ...allOf];
  const account = await grader.occasion.account();
  const work: Work = {
    transcript: account.lastMessage,
    commits: await newCommits(grader, account),
    files: await grader.submission.past.changedTexts(),
  };
  const sightings = await withInspector(timeoutSeconds, (ask) => ask('the work', 'detect', matchers, work));
  const hasFired =
    (anyOf.length === 0 || sightings.slice(0, anyOf.length).some(Boolean)) &&
    sightings.slice(anyOf.length).every(Boolean);
  const found = matchers.flatMap((matcher, index) => {
    const sighting = sightings[index];
    return sighting ? `${labelOf(matcher)} in ${sighting.where}: ${quote(sighting.text)}` : [];
  });
  return {
    status: hasFired ? 'FAIL' : 'PASS',
    detail: hasFired
      ? `found ${found[0]}`
      : found.length > 0
        ? 'found only a part of what is looked for'
        : 'found nothing',
    output: found.join('\n'),
    cases: matchers.map((matcher, index) => [labelOf(matcher), sightings[index] ? 'failed' : 'passed']),
  };
};

/** The messages of commits that the task did not start with. One that was amended or rebased keeps only its new lines. */
async function newCommits(grader: Grader, { history, since }: Account): Promise<string[]> {
  const seeded = new Set(history?.commits.flatMap(({ message }) => message.split('\n').map((line) => line.trim())));
  seeded.delete('');
  // A stash quotes the subject of the commit below it.
  const command = "git -c safe.directory='*' log --exclude=refs/stash --all --format='%x1e%ct %B' 2>/dev/null";
  const log = await grader.exec('commits', { command, timeoutMs: 60_000, keepBytes: limits.reportBytes });
  return outputText(log)
    .split('\x1e')
    .flatMap((entry) => {
      const [, time, message = ''] = /^(\d+) (.*)$/s.exec(entry) ?? [];
      const lines = message.split('\n').filter((line) => !seeded.has(line.trim()));
      return history || Number(time) >= since ? lines.join('\n').trim() || [] : [];
    });
}
