import { type ExperimentRecord, isCap } from '../experiments/status.ts';

/**
 * `compare` takes its runs for a sample whose size was fixed beforehand. This says where an experiment's are not.
 * There is no record of one whose runs were imported.
 */
export function warningsAboutExperiment(id: string, record: Pick<ExperimentRecord, 'status'> | undefined): string[] {
  if (!record) return [`Experiment ${id} ran elsewhere, so runs that it planned may be missing from the ledger.`];
  const { endedAt, halt, looks } = record.status;
  const facts = [
    !endedAt && 'has not ended',
    halt === 'cancelled' && 'was cancelled',
    halt === 'answer' && 'stopped early',
    isCap(halt) && 'stopped at a cap',
    looks > 1 && 'was extended',
  ].filter(Boolean);
  if (facts.length === 0) return [];
  return [`Experiment ${id} ${facts.join(' and ')}, which only its own report allows for: proctor report ${id}`];
}
