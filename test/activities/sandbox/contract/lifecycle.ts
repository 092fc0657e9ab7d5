import { expect, it } from 'vitest';
import { Sandbox, SandboxLostError } from '../../../../activities/sandbox/sandbox.ts';
import { run, shell, specWith, type TestBed } from '../test-bed.ts';

export function lifecycleContract(bed: TestBed): void {
  it("lists and removes its own installation's sandboxes only", async () => {
    const other = bed.newBackend(`${bed.installation}-other`);
    await Promise.all([bed.create({ name: 'shared', runId: 'ours' }), other.create(specWith({ name: 'shared' }))]);
    try {
      const restarted = bed.newBackend();
      expect(await restarted.list()).toEqual([{ name: 'shared', runId: 'ours' }]);
      await Promise.all([restarted.remove('shared'), restarted.remove('shared')]);
      await restarted.remove('shared');
      expect(await restarted.list()).toEqual([]);
      expect([await restarted.isAlive('shared'), await other.isAlive('shared')]).toEqual([false, true]);
    } finally {
      await other.remove('shared');
    }
  });

  it('replaces a sandbox of the same name, whatever that left behind', async () => {
    await shell(await bed.create({ name: 'replaced' }), 'mkdir -p a/b; chmod 0 a/b a; sleep 999 &');
    expect(await shell(await bed.create({ name: 'replaced' }), 'ls -A')).toBe('');
  });

  it('is lost when it is removed under a running command', async () => {
    const sandbox = await bed.create();
    const onSlow = (): void => void bed.newBackend().remove(sandbox.spec.name);
    await expect(run(sandbox, 'sleep 999', { onSlow })).rejects.toThrow(SandboxLostError);
    await expect(sandbox.readFile('any', 1)).rejects.toThrow(SandboxLostError);
  });

  it('is lost when it never existed', async () => {
    await expect(run(Sandbox.attach(bed.backend, specWith()), 'true')).rejects.toThrow(SandboxLostError);
  });

  it.each(['..', 'a/b', ''])('refuses the name "%s"', async (name) => {
    await expect(bed.backend.remove(name)).rejects.toThrow('cannot name a sandbox');
  });
}
