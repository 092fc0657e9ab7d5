import { expect, it } from 'vitest';
import type { Build } from '../../activities/sandbox/backend.ts';
import { dockerBackend } from '../../activities/sandbox/docker.ts';
import { InputError } from '../../core/errors.ts';
import { describeOn, shell, TestBed, treeOf } from '../activities/sandbox/test-bed.ts';
import { imagesFolder } from '../support/backends.ts';

describeOn(['docker'], (available) => {
  const bed = new TestBed(available);
  const buildOf = (instructions: string, more: Partial<Build> = {}): Build => ({
    context: treeOf({ Dockerfile: bed.recipe(instructions) }),
    seconds: 50,
    ...more,
  });

  it('builds once for many callers, and not again after a restart', async () => {
    const lines: string[] = [];
    const backend = () =>
      dockerBackend({
        installation: 'test',
        worker: 'test',
        defaultImage: null,
        imagesFolder,
        progress: (line) => lines.push(line),
      });
    const [first, build] = [backend(), buildOf('WORKDIR /src')];
    const images = await Promise.all([1, 2, 3].map(() => first.buildImage(build)));
    const image = bed.keep(await backend().buildImage(build));
    expect(images).toEqual([image, image, image]);
    expect(image.workdir).toBe('/src');
    expect(lines).toHaveLength(1);
  });

  it('builds what needs BuildKit, without the files that .dockerignore names', async () => {
    const recipe = 'COPY --chmod=700 . /src\nRUN --mount=type=tmpfs,target=/scratch touch /scratch/gone /src/made';
    const files = { '.dockerignore': '\uFEFF*.log\r\n!é b.log\r\nDockerfile\r\n', 'a.log': '', 'é b.log': '' };
    const sandbox = await bed.create({ image: await bed.build(recipe, files) });
    expect(await shell(sandbox, 'stat -c "%a %n" /src/*.log /src/made')).toBe('700 /src/é b.log\n644 /src/made\n');
  });

  it('takes a Dockerfile by path, arguments and a target', async () => {
    const stages = `FROM ${available.env.PROCTOR_IMAGE} AS first\nARG WORD\nENV SAID=$WORD\nFROM first\nRUN false\n`;
    const context = treeOf({ 'docker/web.Dockerfile': stages });
    const build = { context, dockerfile: './docker/web.Dockerfile', args: { WORD: bed.installation }, target: 'first' };
    const { id } = bed.keep(await bed.backend.buildImage({ ...build, seconds: 50 }));
    expect(await shell(await bed.create({ image: id }), 'echo $SAID')).toBe(`${bed.installation}\n`);
  });

  it('fails with the end of the log, each time that it is asked', async () => {
    for (const _ of ['first', 'second']) {
      const failure = await bed.backend
        .buildImage(buildOf('RUN echo $((6 * 7)) dial tcp; false'))
        .catch((error) => error);
      expect(failure).toBeInstanceOf(InputError);
      expect(failure.message).toMatch(/exit code: 1.*log ends:.*42 dial tcp/s);
    }
  });

  it('gives up on a build at its limit', async () => {
    const failure = await bed.backend.buildImage(buildOf('RUN sleep 60', { seconds: 1 })).catch((error) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect(failure.message).toContain('it took more than its limit of 1 s');
  });

  it('builds a heredoc, or says that the engine is too old for one', async () => {
    const outcome = await bed.build('RUN <<EOF\necho built >/said\nEOF').then(
      async (image) => shell(await bed.create({ image }), 'cat /said'),
      (error) => error.message,
    );
    expect(outcome).toMatch(/^built\n$|heredoc, which needs Docker 23/);
  });
});
