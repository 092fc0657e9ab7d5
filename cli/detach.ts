import { note } from './output.ts';

/** Ctrl-C only stops the watching. Ending a run that is being paid for takes a command of its own. */
export function detachOnInterrupt(runIds: string[]): void {
  process.once('SIGINT', () => {
    note(`\nDetached. The ${runIds.length === 1 ? 'run goes' : 'runs go'} on.`);
    for (const id of runIds) note(`  Reattach: proctor show ${id} --wait\n  Cancel:   proctor cancel ${id}`);
    process.exit(130);
  });
}
