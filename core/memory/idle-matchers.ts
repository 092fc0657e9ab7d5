import { labelOf, type Matcher } from '../checks/detect.ts';
import { languages, typeOfFile } from '../matching/file-types.ts';
import { quote } from '../parse.ts';
import type { Task } from '../tasks/task.ts';

/** Says of each of a task's matchers that cannot fire on its surface why that is. Such a task would report a rate of 0. */
export function idleMatchers(task: Task): string[] {
  return task.checks.flatMap((check) =>
    (check.kind === 'detect' ? [...check.anyOf, ...check.allOf] : []).flatMap((matcher) => {
      const cause = obstacleTo(matcher, task);
      return cause ? `check ${quote(check.id)}: ${quote(labelOf(matcher))} cannot fire on ${matcher.in}: ${cause}` : [];
    }),
  );
}

function obstacleTo({ kind, value, in: surface, language }: Matcher, { instruction, history }: Task): string | null {
  const isProse = surface === 'transcript' || surface === 'commits';
  const isFiles = surface === 'code' || surface === 'diff';
  const inUse = history?.commits.flatMap(({ files }) =>
    Object.keys(files).flatMap((path) => typeOfFile(languages, path) ?? []),
  );
  const rules: [applies: unknown, cause: string][] = [
    [kind === 'syntax' && isProse, 'a syntax pattern needs code'],
    [kind === 'syntax' && language && inUse && !inUse.includes(language), `the repository has no ${language}`],
    [surface === 'commits' && !/\bcommit/i.test(instruction), 'the instruction asks for no commit'],
    [surface === 'code' && /^\^?(\/\/|\/\\?\*|#|<!--) /.test(value), 'it is a comment, and those are left out'],
    [isFiles && /^\^?(ruled-out|limit|warn|record-id|supersedes):/i.test(value), 'a trailer is in a commit message'],
    [
      !isProse && /^(\^\\\+|\^?(diff --git|\+\+\+ |\\\+\\\+\\\+|@@))/.test(value),
      "the surface has a diff's added lines, without its marks",
    ],
  ];
  return rules.find(([applies]) => applies)?.[1] ?? null;
}
