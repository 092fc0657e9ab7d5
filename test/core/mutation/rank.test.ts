import { expect, test } from 'vitest';
import { ranked } from '../../../core/mutation/rank.ts';

test('sites out of reach come last in the files that are named, and are left out elsewhere', () => {
  const sites = Object.entries({ 'far.js': 11, 'named.js': 500, 'edge.js': 10, 'near.js': 2 });
  const mutants = sites.map(([path, distance]) => ({ mutant: { path, distance } }));
  const order = (rank) => ranked(mutants, rank).map(({ mutant }) => mutant.path);
  expect(order({ within: 10, otherwise: ['named.*'] })).toEqual(['near.js', 'edge.js', 'named.js']);
  expect(order({ within: 10 })).toEqual(['near.js', 'edge.js']);
});
