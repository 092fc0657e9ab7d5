import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf } from '../../core/errors.ts';
import { exitCodes, note, print, table } from '../output.ts';

/** What became of one run of an export or an import. */
export interface Transfer {
  id: string | null;
  path: string | null;
  outcome: 'exported' | 'imported' | 'present' | 'skipped' | 'failed';
  detail: string | null;
}

const wordFor = (outcome: Transfer['outcome']): string => (outcome === 'present' ? 'already there' : outcome);

/** Takes runs one at a time, goes on after a failure, and sets the exit code by the worst. */
export class Transfers {
  private readonly items: Transfer[] = [];

  async attempt(known: Partial<Transfer>, transfer: () => Promise<Partial<Transfer>>): Promise<void> {
    const result = await transfer().catch((error): Partial<Transfer> => {
      const { errno = 0, path } = error as NodeJS.ErrnoException;
      const [, fileProblem] = getSystemErrorMap().get(errno) ?? [];
      const code = error instanceof InputError || fileProblem ? exitCodes.badInput : exitCodes.infrastructure;
      process.exitCode = Math.max(Number(process.exitCode ?? 0), code);
      return { detail: fileProblem && path ? `${path}: ${fileProblem}` : messageOf(error) };
    });
    const item: Transfer = { id: null, path: null, outcome: 'failed', detail: null, ...known, ...result };
    this.items.push(item);
    if (process.stderr.isTTY) note(`${item.id ?? item.path}: ${wordFor(item.outcome)}`);
  }

  report(): void {
    print({ items: this.items }, ({ items }) => {
      const rows = items.map(({ id, path, outcome, detail }) => [id ?? '', wordFor(outcome), path ?? '', detail ?? '']);
      const counts = [...new Set(items.map(({ outcome }) => outcome))].map(
        (kind) => `${items.filter(({ outcome }) => outcome === kind).length} ${wordFor(kind)}`,
      );
      return `${table([['RUN', 'OUTCOME', 'PATH', 'DETAIL'], ...rows])}\n\n${counts.join(', ')}.`;
    });
  }
}
