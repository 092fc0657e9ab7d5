import { expect, test } from 'vitest';
import { parseYaml } from '../../core/yaml.ts';

test('a no-break space that spoils a file is named, and one in a value is text', () => {
  expect(() => parseYaml('a: 1\nb:\u00a02\nc: 3\n')).toThrow('Line 2 has a no-break space');
  expect(parseYaml('a: b:\u00a0c').toJS()).toEqual({ a: 'b:\u00a0c' });
});
