import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../activities/package-root.ts';
import type { Script } from '../../infra/scripted-model.ts';
import { bash, call, finish } from './scripts.ts';
import type { TestService } from './service.ts';

export const findingFolder = (name: string) => join(packageRoot, 'fixtures/findings', name);
export const solutionOf = (name: string) => readFileSync(join(findingFolder(name), 'solution/solve.sh'), 'utf8');

/** Runs a command and finishes, in one turn. */
export const does =
  (command: string, summary = 'That is all.'): Script =>
  () => ({ calls: [...bash(command).calls, ...call('finish', { status: 'done', summary }).calls] });

export const claim = (description: string, files: string[], script: string, severity = 'high') =>
  call('report_finding', { description, severity, files, script });

/** Makes the claims and finishes, in one turn. */
export const reports = (...claims) => ({ calls: [...claims, finish()].flatMap(({ calls }) => calls) });

/** A finding that needs only a shell: the defect is that the file `state` says "broken". */
export function smallFinding(service: TestService, check = {}, files = {}) {
  return service.task(
    { checks: [{ id: 'fixed', kind: 'fix', run: 'sh check.sh', repeats: 1, ...check }] },
    {
      'workspace/state': 'broken\n',
      'workspace/check.sh': 'test -s state\n',
      'tests/defect.sh': 'grep -q broken state\n',
      ...files,
    },
  );
}
