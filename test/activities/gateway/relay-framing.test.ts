import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameReader, framed } from '../../../activities/gateway/relay-framing.ts';
import { parseJson } from '../../../core/json.ts';

function read(chunks) {
  const frames = new Map();
  const reader = new FrameReader(parseJson, ({ id, text }, bytes) =>
    frames.set(id, { text, bytes: [...(frames.get(id)?.bytes ?? []), ...bytes] }),
  );
  for (const chunk of chunks) reader.feed(chunk);
  return { frames: [...frames.values()], held: reader.held };
}

test('frames arrive whole, wherever their stream is cut', () => {
  const frame = fc.record({ text: fc.string({ unit: 'grapheme' }), bytes: fc.array(fc.constantFrom(0, 10, 123, 255)) });
  fc.assert(
    fc.property(fc.array(frame), fc.array(fc.nat(300)), (frames, cuts) => {
      const stream = Buffer.concat(frames.map(({ text, bytes }, id) => framed({ id, text }, Buffer.from(bytes))));
      const starts = [0, ...cuts.toSorted((a, b) => a - b)];
      expect(read(starts.map((start, index) => stream.subarray(start, starts[index + 1])))).toEqual({
        frames,
        held: 0,
      });
    }),
    { seed: 1 },
  );
});

test('a stray line is passed over, and one that does not end is counted', () => {
  const chunks = [Buffer.from('Welcome\n'), framed({ id: 1, text: 'a' }), Buffer.from('abc'), Buffer.from('de')];

  expect(read(chunks)).toEqual({ frames: [{ text: 'a', bytes: [] }], held: 5 });
});
