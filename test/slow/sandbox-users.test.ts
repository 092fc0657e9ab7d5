import { beforeAll, expect, it } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { defaultRoutes, describeOn, run, shell, TestBed, treeOf } from '../activities/sandbox/test-bed.ts';

describeOn(['docker'], (available) => {
  const bed = new TestBed(available);
  let image: string;
  beforeAll(async () => {
    image = await bed.build('RUN useradd -m ann && useradd -m bob && mkdir /app && touch /app/old');
  });

  it.each([
    [null, ['ann', 'bob']],
    ['ann', ['root', 'bob']],
  ])('runs jobs, uploads and reads as other users beside %s', async (user, others) => {
    const own = await bed.create({ image, user, keepOwners: true, folders: ['/logs/verifier'] });
    await bed.as('root', own).upload('/tests', treeOf({ 'deep/test.sh': 'hidden' }));
    for (const name of [...others, user ?? 'root']) {
      const sandbox = bed.as(name, own);
      await sandbox.upload('/logs/verifier', treeOf({ [name]: name }));
      const said = await shell(
        sandbox,
        `cat - /tests/deep/test.sh; echo " $HOME $(stat -c %U /logs/verifier/${name})"`,
        {
          stdin: Buffer.from('in '),
        },
      );
      expect(said).toBe(`in hidden ${name === 'root' ? '/root' : `/home/${name}`} ${name}\n`);
      expect(await own.readFile(`/logs/verifier/${name}`, 9)).toEqual({ kind: 'file', content: Buffer.from(name) });
      expect(await run(sandbox, 'sleep 9', { timeoutMs: 50 })).toMatchObject({ ended: 'timeout' });
    }
  });

  it("keeps each user's job records from the others, across a restart", async () => {
    const ann = await bed.create({ image, user: 'ann' });
    const [root, bob] = [bed.as('root', ann), bed.as('bob', ann)];
    await shell(ann, 'echo 1 >/.proctor/check:pid; echo "none exited 0 0 0" >/.proctor/check:result');
    expect(await run(root, 'echo private; exit 3', { id: 'check' })).toMatchObject({ exitCode: 3 });
    expect(await run(bed.reattach(root), 'exit 4', { id: 'check' })).toMatchObject({ exitCode: 3 });
    expect((await run(ann, 'ls /.proctor/guests/0')).exitCode).not.toBe(0);
    expect((await run(bob, 'touch /.proctor/next:pid')).exitCode).not.toBe(0);
  });

  it('gives the working directory to the user, unless owners are kept', async () => {
    const owners = async (spec: object) =>
      shell(await bed.create({ image, user: 'ann', ...spec }), 'stat -c %U . /app/old');
    expect(await owners({})).toBe('ann\nann\n');
    expect(await owners({ keepOwners: true })).toBe('root\nroot\n');
    expect(await owners({ keepOwners: true, workdir: '/new/place' })).toBe('ann\nroot\n');
  });

  it('takes a uid and gid that the image does not know, and refuses such a name', async () => {
    const sandbox = await bed.create({ image, user: '4321:77' });
    expect(await shell(sandbox, 'id -u; id -g')).toBe('4321\n77\n');
    await expect(run(bed.as('carol', sandbox), 'true')).rejects.toThrow('the image has no user "carol"');
    await expect(bed.create({ image, user: '--help' })).rejects.toThrow(InputError);
  });

  it("starts the entrypoint as the image's user, and waits for the image's health check", async () => {
    const recipe = `COPY --chmod=755 start /start\nUSER nobody\nWORKDIR /srv\nENTRYPOINT ["/start"]\nCMD ["unused"]
      HEALTHCHECK --interval=100ms --retries=200 CMD test -s /tmp/started`;
    const start = '#!/bin/sh\nsleep 0.5; echo "$(id -un) $PWD $MODE $*" >/tmp/started; exec "$@"\n';
    const spec = { image: await bed.build(recipe, { start }), user: 'root', env: { MODE: 'test' } };
    const sandbox = await bed.create({ ...spec, runsEntrypoint: true });
    expect(await shell(sandbox, 'cat /tmp/started')).toBe('nobody /srv test sh -c sleep infinity\n');
  });

  it('says so when the entrypoint cannot be run', async () => {
    const creating = bed.create({ image: await bed.build('ENTRYPOINT ["/etc/passwd"]'), runsEntrypoint: true });
    await expect(creating).rejects.toThrow('the entrypoint /etc/passwd cannot be started');
  });

  it.each([true, false])('switches the network of a sandbox that started with network = %s', async (network) => {
    const sandbox = await bed.create({ network });
    for (const on of [true, true, false, false, true]) {
      await bed.backend.setNetwork(sandbox.spec.name, on);
      expect(await shell(sandbox, defaultRoutes)).toBe(on ? '1\n' : '0\n');
    }
  });
});
