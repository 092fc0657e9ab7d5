import { randomUUID } from 'node:crypto';
import { Grader } from '../../../activities/oracle/grader.ts';
import { gradeTests } from '../../../activities/oracle/kinds/tests.ts';
import type { Sandbox } from '../../../activities/sandbox/sandbox.ts';
import { parseChecks } from '../../../core/checks/check-table.ts';

/** Grades one `tests` check, spelt as in task.toml. The same `job` again is the same check after a restart. */
export function gradeIn(sandbox: Sandbox, table, job: string = randomUUID(), signal = new AbortController().signal) {
  const [check] = parseChecks([{ id: 'tests', kind: 'tests', ...table }], 50, 'task.toml');
  return gradeTests(check, new Grader(sandbox, null, job, signal));
}

export function write(sandbox: Sandbox, folder: string, files: Record<string, string>) {
  const entries = Object.entries(files);
  return sandbox.upload(
    folder,
    entries.map(([path, text]) => ({ kind: 'file', path, mode: 0o755, content: Buffer.from(text) })),
  );
}
