import { trajectoryOf } from '../atif/trajectory.ts';
import { eventsOfType } from '../events.ts';
import { hashOf } from '../fingerprint.ts';
import { showControls } from '../render/controls.ts';
import { sinceRestart } from '../restart.ts';
import { type RunRecord, runOf } from '../run.ts';
import { applyEvent, initialStatus } from '../run-status.ts';
import type { Task } from '../tasks/task.ts';
import { resultFiles } from './files.ts';
import { formatName, formatVersion, identityOf, type Manifest, type MovedRun } from './format.ts';
import { summaryOf } from './summary.ts';

export function recordOf({ definition, log }: MovedRun): Omit<RunRecord, 'task'> {
  const events = log.map(({ event }) => event);
  const status = events.reduce(applyEvent, initialStatus);
  return { definition: { ...definition, salt: '' }, events: sinceRestart(events), status };
}

/** The text files of a result folder, by their paths. */
export function writeResult(moved: MovedRun, task: Task, masked: string[]): Map<string, string> {
  const record = { ...recordOf(moved), task };
  const run = runOf(record.definition, record.status);
  const checksums = { run: hashOf(run), ...identityOf(moved) };
  const manifest: Manifest = { format: formatName, version: formatVersion, checksums, masked };
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const lines = moved.log.map(({ key, event }) => `${JSON.stringify({ ...event, stepKey: key ?? undefined })}\n`);

  const files = new Map<string, string>([
    [resultFiles.manifest, json(manifest)],
    [resultFiles.run, json(run)],
    [resultFiles.definition, json(moved.definition)],
    [resultFiles.log, lines.join('')],
    ['README.md', summaryOf(run)],
    // A patch whose line endings git has changed no longer applies.
    ['.gitattributes', '* -text\n'],
  ]);
  if (run.parent?.kind !== 'regrade') files.set('trajectory.json', json(trajectoryOf(record)));
  for (const [index, { check, output }] of eventsOfType(record.events, 'check').entries())
    files.set(checkFileOf(check.id, index), output.replaceAll('\r\n', '\n'));
  // Inside a JSON string, the spelling is an escape for the same character.
  return new Map([...files].map(([path, text]) => [path, showControls(text)]));
}

/** The number keeps names apart where case does not, and keeps off the names that Windows reserves. */
function checkFileOf(id: string, index: number): string {
  return `checks/${String(index + 1).padStart(2, '0')}-${id.replace(/[^\w-]+/g, '_').slice(0, 60)}.txt`;
}
