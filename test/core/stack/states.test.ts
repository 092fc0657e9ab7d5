import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseProject } from '../../../core/compose/project.ts';
import { isDatabase, judgeStack } from '../../../core/stack/judge-stack.ts';
import type { ServiceState } from '../../../core/stack/outcome.ts';
import { nextStarts } from '../../../core/stack/states.ts';

const stateOf = (name: string, fields: Partial<ServiceState> = {}): ServiceState => ({
  name,
  state: 'created',
  health: null,
  exitCode: 0,
  outOfMemory: false,
  restarts: 0,
  ...fields,
});

function projectOf(dependencies: Record<string, object>) {
  const services = Object.entries(dependencies).map(([name, depends_on]) => [name, { image: 'any', depends_on }]);
  return parseProject({ services: Object.fromEntries(services) }, 'compose.yaml', { hasSandbox: false });
}

test.each([
  ['service_started', { state: 'exited', exitCode: 1 }, 'starts'],
  ['service_healthy', { state: 'running', health: 'healthy' }, 'starts'],
  ['service_healthy', { state: 'running', health: 'unhealthy' }, 'waits'],
  ['service_healthy', { state: 'restarting' }, 'waits'],
  ['service_healthy', { state: 'running' }, 'never starts'],
  ['service_healthy', { state: 'exited', health: 'healthy' }, 'never starts'],
  ['service_completed_successfully', { state: 'running' }, 'waits'],
  ['service_completed_successfully', { state: 'exited' }, 'starts'],
  ['service_completed_successfully', { state: 'exited', exitCode: 1 }, 'never starts'],
] as const)('a service that needs %s of one that is %j %s', (condition, fields, outcome) => {
  const states = [stateOf('db', fields), stateOf('api'), stateOf('web')];
  const next = (required: boolean) =>
    nextStarts(projectOf({ db: {}, api: { db: { condition, required } }, web: ['api'] }), states);
  expect(next(true)).toEqual({ start: outcome === 'starts' ? ['api'] : [], isSettled: outcome === 'never starts' });
  expect(next(false).start).toEqual(outcome === 'waits' ? [] : ['api']);
});

test('sound services all start, each after those that it depends on', () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat()), { minLength: 1, maxLength: 8 }), (picks) => {
      const needs = picks.map((some, index) => (index === 0 ? [] : some.map((pick) => `s${pick % index}`)));
      const project = projectOf(Object.fromEntries(needs.map((names, index) => [`s${index}`, names])));
      const running = new Set<string>();
      for (;;) {
        const states = needs.map((_, index) =>
          stateOf(`s${index}`, running.has(`s${index}`) ? { state: 'running' } : {}),
        );
        const { start, isSettled } = nextStarts(project, states);
        expect(isSettled).toBe(running.size === needs.length);
        if (isSettled) return;
        expect(start).not.toEqual([]);
        expect(start.flatMap((name) => needs[Number(name.slice(1))]).every((name) => running.has(name))).toBe(true);
        for (const name of start) running.add(name);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('neither a database, a finished service nor one with no health check counts as healthy', () => {
  const healthy = { state: 'running', health: 'healthy' } as const;
  const services = [
    { ...stateOf('api', healthy), isDatabase: false },
    { ...stateOf('store', healthy), isDatabase: true },
    { ...stateOf('job', { ...healthy, state: 'exited' }), isDatabase: false },
    { ...stateOf('web', { state: 'running' }), isDatabase: false },
  ];
  const outcome = { failure: null, services, address: null, unready: 'it is not', output: '' };
  expect([1, 2].map((healthy) => judgeStack({ healthy, ready: false }, outcome).status)).toEqual(['PASS', 'FAIL']);
});

test('a database is told by the name of its image, and not by its tag or a part of a word', () => {
  const images = [
    'postgres:16-alpine',
    'bitnami/postgresql',
    'confluentinc/cp-kafka:7',
    'app:postgres',
    'mongoose',
    'node',
  ];
  expect(images.filter(isDatabase)).toEqual(images.slice(0, 3));
});
