import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import type { Sandbox } from '../../../activities/sandbox/sandbox.ts';
import { describeOn, TestBed } from '../sandbox/test-bed.ts';
import { Scene } from './snapshot-bed.ts';

/** Words for bash, which can spell any byte. */
const oddNames = [
  ...['.git', '.GIT', '.gitmodules', "'git~1'", '_a', 'mode=600', "'*'", '-rf', "' '", 'é', 'n'.repeat(120)],
  ...[String.raw`$'new\nline\n'`, String.raw`$'\'"'`, String.raw`'a\tb\'`, String.raw`$'\xff\x81\x88'`],
];

const everything = String.raw`
  printf '\0\xff\x01\x02' >binary; printf 'a\r\nb' >crlf; touch empty
  printf 'ignored\n' >.gitignore; echo here >ignored; echo '* text eol=lf' >.gitattributes
  for mode in 755 600 444 664 4755 000 111; do echo $mode >mode-$mode; chmod $mode mode-$mode; done
  mkdir -p hollow/inside locked/deeper shared frozen; echo hidden >locked/deeper/file; echo ice >frozen/file
  chmod 0 locked/deeper/file locked/deeper locked; chmod 2775 shared; chmod 555 frozen
  ln -s /etc/passwd absolute; ln -s ../../.. up; ln -s $'no\xffwhere' dangling; ln -s ${'t'.repeat(300)} far
  ln -s hollow .gitmodules; ln crlf shared/hard; ln mode-000 hard-000
  git init -q nested; git -C nested -c user.name=a -c user.email=a@b commit -q --allow-empty -m one
  mkdir odd; for name in ${oddNames.join(' ')}; do mkdir "odd/$name"; echo "$name" >"odd/$name/$name"; done
  echo dash >./-rf; mkfifo fifo; python3 -c "import socket; socket.socket(socket.AF_UNIX).bind('socket')"`;

const name = fc.oneof({ arbitrary: fc.constantFrom('a', 'b'), weight: 4 }, fc.constantFrom(...oddNames));
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `./${names.join('/')}`);
const bytes = fc
  .uint8Array({ maxLength: 6 })
  .map((values) => [...values].map((byte) => `\\x${byte.toString(16)}`).join(''));
const mode = fc.constantFrom('0', '400', '555', '600', '644', '755', '777');
const edit = fc.oneof(
  fc.tuple(path, bytes).map(([at, text]) => `make_way ${at}; printf '${text}' >${at}`),
  fc.tuple(path, bytes).map(([at, text]) => `printf '${text}' 1<>${at}`),
  path.map((at) => `make_way ${at}; mkdir ${at}`),
  fc.tuple(path, name).map(([at, target]) => `make_way ${at}; ln -s -- ${target} ${at}`),
  fc.tuple(path, path).map(([from, to]) => `ln ${from} ${to}`),
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(mode, path).map(([bits, at]) => `chmod ${bits} ${at}`),
  path.map((at) => `rm -rf ${at}`),
);
const makeWay = 'make_way() { mkdir -p "$1"; rm -rf "$1"; }';

describeOn(['docker', 'bubblewrap'], (available) => {
  const bed = new TestBed(available);
  let source: Sandbox;
  let target: Sandbox;
  beforeAll(async () => {
    [source, target] = await Promise.all([bed.create(), bed.create()]);
  });

  it('carries every kind of entry to another sandbox, and disturbs none', async () => {
    const original = await Scene.open(bed, source);
    await original.shell(`set -e; ${everything}`);
    const before = await original.describe();
    const snapshot = await original.turn('true');
    expect(await original.describe()).toBe(before);

    const copy = await Scene.open(bed, target, { saved: original.saved });
    await copy.workspace.restore(snapshot);
    expect(await copy.describe()).toBe(before);
    expect(await copy.shell('git -C nested log --format=%s; ls -d fifo socket 2>/dev/null; true')).toBe('one\n');
    expect(await copy.workspace.capture(snapshot)).toBe(snapshot);
  });

  it('restores each turn of random edits over any other, from the saved packs alone', async () => {
    const turns = fc.array(fc.array(edit, { minLength: 3, maxLength: 15, size: 'max' }), {
      minLength: 3,
      maxLength: 3,
    });
    const property = fc.asyncProperty(turns, async (editsByTurn) => {
      const original = await Scene.open(bed, source);
      const history: { snapshot: string; description: string }[] = [];
      for (const edits of editsByTurn) {
        const snapshot = await original.turn(`${makeWay}; ${edits.join('; ')}; true`, history.at(-1)?.snapshot);
        history.push({ snapshot, description: await original.describe() });
      }
      const copy = await Scene.open(bed, target, { saved: original.saved });
      for (const { snapshot, description } of history.toReversed()) {
        await copy.workspace.restore(snapshot);
        expect(await copy.describe()).toBe(description);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });
});
