import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Docker from 'dockerode';
import { expect, it } from 'vitest';
import { InputError } from '../../core/errors.ts';
import { describeOn, shell, TestBed } from '../activities/sandbox/test-bed.ts';

describeOn(['docker', 'bubblewrap'], (available) => {
  const bed = new TestBed(available);

  it('starts sandboxes from the files of a saved one, each with its own copy', async () => {
    const first = await bed.create({ env: { TOKEN: 'secret' } });
    const setup = 'echo a >kept; echo b >~/.cache; echo c >/tmp/c; ln -s /no/where link; chmod 750 kept';
    await shell(first, `${setup}; (while :; do date >>busy; done) &`, { id: 'setup' });
    expect(await bed.backend.findSaved('01')).toBeNull();

    const image = bed.keep(await bed.backend.save(first.spec.name, '01'));
    expect(await bed.backend.list()).toEqual([]);
    expect(await bed.newBackend().findSaved('01')).toEqual(image);
    expect(await bed.backend.findImage(image.id)).toMatchObject({ id: image.id });
    expect(await bed.newBackend('another').findSaved('01')).toBeNull();

    const look = 'cat kept ~/.cache /tmp/c; readlink link; stat -c %a kept; echo "[$TOKEN]"; echo changed >>kept';
    for (const _ of ['second', 'third']) {
      const sandbox = await bed.create({ image: image.id, folders: ['/logs/new'] });
      expect(await sandbox.hasStarted('setup')).toBe(false);
      expect(await shell(sandbox, `${look}; touch /logs/new/x; node -v >/dev/null`)).toBe(
        'a\nb\nc\n/no/where\n750\n[]\n',
      );
    }
  });

  it('saves one key from two sandboxes at once', async () => {
    const sandboxes = await Promise.all([bed.create(), bed.create()]);
    const images = await Promise.all(sandboxes.map(({ spec }) => bed.backend.save(spec.name, '02')));
    for (const { id } of images) {
      bed.keep({ id, name: id, workdir: null });
      expect(await shell(await bed.create({ image: id }), 'echo up')).toBe('up\n');
    }
  });

  it('takes no key that could be a path', async () => {
    await expect(bed.backend.findSaved('../x')).rejects.toThrow(RangeError);
  });
});

describeOn(['docker'], (available) => {
  const bed = new TestBed(available);
  const configOf = async (id: string) => (await new Docker().getImage(id).inspect()).Config;

  it.each([
    ['a1', 'USER 1234\nWORKDIR /src\nENV A=b\nENTRYPOINT ["env"]\nCMD ["x"]\nHEALTHCHECK CMD true'],
    ['a2', 'WORKDIR /src\nCMD ["bash"]'],
  ])("keeps the base image's settings (%s)", async (key, recipe) => {
    const base = await bed.build(recipe);
    const sandbox = await bed.create({ image: base, env: { TOKEN: 'secret' }, user: 'nobody' });
    const image = bed.keep(await bed.backend.save(sandbox.spec.name, key));
    const [before, after] = await Promise.all([configOf(base), configOf(image.id)]);
    expect([after.User || '', after.Entrypoint ?? [], after.Cmd, after.Env, image.workdir]).toEqual([
      before.User || '',
      before.Entrypoint ?? [],
      before.Cmd,
      before.Env,
      '/src',
    ]);
    expect(Object.values(after.Labels).filter(Boolean).sort()).toEqual(['saved', bed.installation]);
    expect(await shell(await bed.create({ image: image.id }), 'touch x; id -u')).toBe(`${before.User || 0}\n`);
  });

  it('refuses to save a working directory that a commit would leave out', async () => {
    const sandbox = await bed.create({ image: await bed.build('VOLUME /app') });
    await expect(bed.backend.save(sandbox.spec.name, 'b1')).rejects.toThrow('/app is a volume');
  });
});

describeOn(['bubblewrap'], (available) => {
  const bed = new TestBed(available);

  it('follows no link of a saved sandbox while it starts a new one', async () => {
    const outside = join(bed.folder, 'outside');
    mkdirSync(outside);
    chmodSync(outside, 0o777);
    const first = await bed.create();
    await shell(first, `mv /etc /old; ln -s /oldroot${outside} /etc; ln -s ${outside} /app/out`);
    const image = await bed.backend.save(first.spec.name, '03');
    expect(await shell(await bed.create({ image: image.id }), 'readlink out')).toBe(`${outside}\n`);
    expect(readdirSync(outside)).toEqual([]);
  });

  it('refuses what needs Docker', async () => {
    const calls = [
      bed.create({ user: 'root' }),
      bed.create({ runsEntrypoint: true }),
      bed.backend.setNetwork('any', true),
      bed.build(''),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(InputError)));
  });
});
