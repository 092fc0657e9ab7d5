import { describe, expect, test } from 'vitest';
import { Sealer } from '../../db/sealing.ts';

const sealer = new Sealer('secret', 'salt');
const otherSealer = new Sealer('another secret', 'salt');
const apiKey = 'sk-not-a-real-key';

describe('a sealed key', () => {
  test('differs each time, and opens only with its secret and salt', () => {
    const sealed = sealer.seal(apiKey);
    expect(sealed).not.toBe(sealer.seal(apiKey));
    expect(new Sealer('secret', 'salt').open(sealed)).toBe(apiKey);
    expect(otherSealer.open(sealed)).toBeNull();
    expect(new Sealer('secret', 'another salt').open(sealed)).toBeNull();
  });

  test('is unreadable, and no error, when any byte is changed or its end is lost', () => {
    const bytes = Buffer.from(sealer.seal(apiKey), 'base64');
    for (const at of bytes.keys()) {
      const changed = Buffer.from(bytes.map((byte, index) => (index === at ? byte ^ 1 : byte)));
      expect(sealer.open(changed.toString('base64'))).toBeNull();
      expect(sealer.open(bytes.subarray(0, at).toString('base64'))).toBeNull();
    }
  });
});
