import fc from 'fast-check';
import { expect, test } from 'vitest';
import { freePlacesOf, obstacleTo, seat } from '../../core/workers.ts';

const names = ['a', 'b', 'c'];
const room = fc.record({ places: fc.nat(4), taken: fc.nat(4), closed: fc.constantFrom(null, null, 'it is draining') });
const workers = fc
  .tuple(room, room, room)
  .map((rooms) => rooms.map((each, index) => ({ ...each, name: names[index] })));
const line = fc
  .array(fc.constantFrom(null, null, ...names, 'gone'))
  .map((pins) => pins.map((worker, index) => ({ id: `run-${index}`, worker })));

test('no worker is overfilled, no run leaves its sandboxes, and none waits beside a place that it could take', () => {
  const property = fc.property(line, workers, (line, workers) => {
    const seats = seat(line, workers);
    const left = workers.map(
      (worker) => freePlacesOf(worker) - [...seats.values()].filter((name) => name === worker.name).length,
    );

    expect(Math.min(...left)).toBeGreaterThanOrEqual(0);
    for (const { id, worker } of line) {
      if (seats.has(id)) expect(seats.get(id)).toBe(worker ?? seats.get(id));
      else expect(names.filter((name, index) => left[index] > 0 && (worker ?? name) === name)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a wait has a reason only if no open worker could take the run', () => {
  const [open, full] = [
    { name: 'a', closed: null },
    { name: 'b', closed: 'its disk is full' },
  ];

  expect(obstacleTo({ worker: null }, [open, full])).toBeNull();
  expect(obstacleTo({ worker: 'b' }, [open, full])).toBe('worker b takes no run, as its disk is full');
  expect(obstacleTo({ worker: 'c' }, [open])).toBe('worker c, which has its sandboxes, is not running');
  expect(obstacleTo({ worker: null }, [])).toBe('no worker is running');
});
