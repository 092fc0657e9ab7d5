import { note } from './output.ts';

/** Ctrl-C only stops the watching. Ending a run that is being paid for takes a command of its own. */
export function detachOnInterrupt(ids: string[], kind: 'run' | 'experiment' = 'run'): void {
  const proctor = kind === 'run' ? 'proctor' : 'proctor experiments';
  process.once('SIGINT', () => {
    note(`\nDetached. The ${ids.length === 1 ? `${kind} goes` : `${kind}s go`} on.`);
    for (const id of ids) note(`  Reattach: ${proctor} show ${id} --wait\n  Cancel:   ${proctor} cancel ${id}`);
    process.exit(130);
  });
}
