import { labelOf, type Matcher, readsMarks } from '../checks/detect.ts';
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

function obstacleTo(matcher: Matcher, { instruction, history }: Task): string | null {
  const { kind, value, in: surface, language, flags } = matcher;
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
    [surface === 'code' && readsMarks(matcher) && !/^\^- /.test(value), "only the diff has a diff's marks"],
    [!isProse && /^(\^?@@|\+\+\+ )/.test(value), 'only a regex that starts with ^\\+, ^- or ^diff --git sees marks'],
    [
      readsMarks(matcher) && /^[(?:]*\^(?!diff)/.test(value) && !isProse && !flags?.includes('m'),
      'without the flag m, ^ is only the start of the whole diff',
    ],
    [value.includes('\b'), "it has a backspace, which is what \\b is in YAML's double quotes; use single quotes"],
    [
      kind === 'literal' && /\\[bsdw](?![a-z])|^\\b/.test(value),
      'it looks like a regex, and a literal is taken as it stands',
    ],
    [kind === 'regex' && /^\/.+\/[gimsu]+$/.test(value), 'it has slashes around it; give the flags in "flags"'],
  ];
  return rules.find(([applies]) => applies)?.[1] ?? null;
}
