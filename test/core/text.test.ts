import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clip, clipToFit, paragraphs } from '../../core/text.ts';

const text = fc.string({ unit: fc.constantFrom('a', '\n', 'é', '😀'), maxLength: 300, size: 'max' });

test('a clipped text fits, holds no half of a character, and is untouched if it fitted already', () => {
  const property = fc.property(text, fc.nat(4000), (whole, tenths) => {
    const clipped = clip(whole, tenths / 10);
    expect(clipped.length).toBeLessThanOrEqual(tenths / 10);
    expect(clipped.isWellFormed()).toBe(true);
    expect(clipped === whole).toBe(whole.length <= tenths / 10);
  });
  fc.assert(property, { seed: 1 });
});

test('a clipped text keeps both ends, and counts what lay between', () => {
  const [, head = '', count, tail = ''] =
    /^(<a+)\n\[(\d+) characters omitted\]\n(a+>)$/.exec(clip(`<${'a'.repeat(998)}>`, 100)) ?? [];
  expect(head.length + Number(count) + tail.length).toBe(1000);
});

test('texts fit their room together, and one within an equal share is never clipped', () => {
  const property = fc.property(fc.array(text), fc.nat(1500), (texts, room) => {
    const fitted = clipToFit(texts, room);
    expect(fitted.join('').length).toBeLessThanOrEqual(room);
    const isSafe = (_: string, index: number): boolean =>
      texts.join('').length <= room || (texts[index] ?? '').length <= room / texts.length;
    expect(fitted.filter(isSafe)).toEqual(texts.filter(isSafe));
  });
  fc.assert(property, { seed: 1 });
});

test('absent paragraphs leave no gap', () => {
  expect(paragraphs(null, 'a', false, '', undefined, 'b')).toBe('a\n\nb');
});
