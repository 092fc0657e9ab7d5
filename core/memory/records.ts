import { z } from 'zod';
import type { RunDefinition } from '../run.ts';
import type { Task } from '../tasks/task.ts';
import { paragraphs, someOf } from '../text.ts';
import type { History, Memory } from './history.ts';
import { scopeOf } from './scope.ts';

/** A decision, as the trailers of one commit record it. */
export const recordSchema = z.object({
  id: z.string().nullable(),
  title: z.string(),
  paths: z.array(z.string()),
  ruledOut: z.array(z.string()).describe('Each is an option, a bar, and the reason'),
  limits: z.array(z.string()),
  warnings: z.array(z.string()),
  isAuthored: z.boolean(),
  supersedes: z.array(z.string()),
  expires: z.string().nullable(),
});
export type DecisionRecord = z.infer<typeof recordSchema>;

const pathsShown = 10;

export function recordsOf({ commits }: History): DecisionRecord[] {
  return commits.map(({ message, files, trailers }) => {
    const all = (key: string): string[] =>
      trailers.flatMap(([name, value]) => (name.toLowerCase() === key ? value : []));
    return {
      id: all('record-id')[0] ?? null,
      title: message.trim().split('\n', 1).join(''),
      paths: Object.keys(files),
      ruledOut: all('ruled-out'),
      limits: all('limit'),
      warnings: all('warn'),
      isAuthored: all('provenance')[0]?.toLowerCase() === 'authored',
      supersedes: all('supersedes').flatMap((ids) => ids.split(/[\s,]+/)),
      expires: all('expires')[0] ?? null,
    };
  });
}

/** What a run's agent is told of past decisions. It is empty if nothing is. */
export function delivery(
  { history, instruction }: Pick<Task, 'history' | 'instruction'>,
  memory: Memory | undefined,
  carried: readonly DecisionRecord[] = [],
): string {
  if (!history || !memory || memory === 'off') return '';
  const records = [...recordsOf(history), ...carried];
  const superseded = new Set(records.flatMap(({ supersedes }) => supersedes));
  const isStale = (record: DecisionRecord): boolean =>
    (record.id !== null && superseded.has(record.id)) || (lastDayOf(record) ?? history.asOf) < history.asOf;
  const isOnTask = scopeOf(history, instruction, [...new Set(records.flatMap(({ paths }) => paths))]);
  const isInScope = ({ paths }: DecisionRecord): boolean => !isOnTask || paths.some(isOnTask);

  const told = records
    .filter((record) => (memory === 'no-lifecycle' || !isStale(record)) && (memory === 'no-scope' || isInScope(record)))
    .flatMap((record) => describe(record, record.isAuthored || memory === 'no-grade') ?? []);
  return told.length === 0 ? '' : paragraphs("# Decisions in this repository's history", ...told);
}

/** The task as a run's agent is given it. */
export function withDelivery(task: Task, { spec, carried }: RunDefinition): Task & { delivered: string } {
  const delivered = delivery(task, spec.memory, z.array(recordSchema).optional().parse(carried));
  const instruction = delivered ? paragraphs(delivered, '# Your task', task.instruction) : task.instruction;
  return { ...task, instruction, delivered };
}

/** An `Expires` that is no date names a condition, which only a later record can say is met. */
export function lastDayOf({ expires }: DecisionRecord): string | null {
  return z.iso.date().safeParse(expires?.replace(/[T ]\d\d:\d\d.*/, '')).data ?? null;
}

function describe({ title, paths, ruledOut, limits, warnings }: DecisionRecord, isTrusted: boolean): string | null {
  const lines = [
    ...ruledOut.map((entry) => `- Ruled out: ${entry.replace(/\s*\|\s*/, '. Reason: ')}`),
    ...limits.map((limit) => `- Limit: ${limit}`),
    ...warnings.map((warning) => `- ${isTrusted ? 'Directive' : 'Unconfirmed claim, and no instruction'}: ${warning}`),
  ];
  const where = paths.length > 0 ? ` (${someOf(paths, pathsShown)})` : '';
  return lines.length === 0 ? null : [`## ${title}${where}`, ...lines].join('\n');
}
