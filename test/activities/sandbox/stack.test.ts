// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose writes its variables this way.
import { describe, expect, it } from 'vitest';
import { bubblewrapBackend } from '../../../activities/sandbox/bubblewrap.ts';
import { dockerBackend } from '../../../activities/sandbox/docker.ts';
import { prepareStack } from '../../../activities/sandbox/stack.ts';
import { parseCompose } from '../../../core/compose/compose.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { imagesFolder } from '../../support/backends.ts';
import { treeOf } from './test-bed.ts';

describe('preparing a stack that needs no image', () => {
  const docker = dockerBackend({ installation: 'test', worker: 'test', defaultImage: null, imagesFolder });
  const prepare = (main: string, files: TreeEntry[] = [], backend = docker) => {
    const compose = parseCompose(`services: { main: { ${main} } }`, 'compose.yaml');
    return prepareStack(backend, {
      compose,
      files,
      lookup: (name) => (name === 'GIVEN' ? 'yes' : undefined),
      seconds: 1,
    });
  };

  it("gives main's settings, with later variables over earlier ones and none from this process", async () => {
    const main = `image: '\${MAIN_IMAGE_NAME}', user: 1000, working_dir: /srv, environment: [C=3, GIVEN, PATH, 'D=$PATH'],
      env_file: [one.env, ./two.env, { path: absent.env, required: false }]`;
    const files = treeOf({ 'one.env': 'A=1\nB=1\nC=1', 'two.env': 'B=${A}2' });
    expect((await prepare(main, files)).main).toEqual({
      image: null,
      env: { A: '1', B: '12', C: '3', D: '', GIVEN: 'yes' },
      workdir: '/srv',
      user: '1000',
    });
  });

  it("takes main's image for a name, where Harbor would build the Dockerfile", async () => {
    expect((await prepare('image: my-task', treeOf({ Dockerfile: '' }))).main.image).toBeNull();
  });

  it.each([
    ['env_file: absent.env', [], 'compose.yaml: service main: its env_file "absent.env" is missing'],
    ['build: api', [], 'compose.yaml: service main: there is no "Dockerfile"'],
    ['volumes: [./a/b:/b]', [{ kind: 'link', path: 'a', target: 'c' } as const], 'mounts "a/b" through a link'],
    ['volumes: [./a:/t/a], tmpfs: /t', treeOf({ a: '' }), 'the tmpfs at "/t" would hide "a"'],
    ['user: "${WHO:-root}"', treeOf({ '.env': 'WHO=ann' }), 'WHO comes from .env, which is not read'],
  ])('refuses %s', async (main, files, message) => {
    await expect(prepare(main, files)).rejects.toThrow(message);
  });

  it('needs Docker', async () => {
    const bubblewrap = bubblewrapBackend({ bwrap: '', folder: '', hidden: [] });
    await expect(prepare('', [], bubblewrap)).rejects.toThrow('bubblewrap runs no services; use Docker');
  });
});
