import { expect, test } from 'vitest';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { dockerNeedOf, isStateful, requireHostVariables } from '../../../core/tasks/task-needs.ts';
import { taskWith } from '../../support/test-run.ts';

function taskOf(toml: string, ...paths: string[]) {
  const files = { has: (path) => paths.includes(path), compose: () => null, instruction: (path) => path };
  return taskWith({ ...parseTaskFile(toml, 'task.toml', files), name: 'task' });
}

test.each([
  ['', 'shared', true],
  ['[proctor]', 'fresh', false],
  ['verifier.environment_mode = "shared"\n[proctor]', 'shared', true],
  ['verifier.environment_mode = "separate"', 'separate', false],
  ['[verifier.environment]', 'separate', false],
  ['verifier.environment_mode = "separate"\nsteps = [{ name = "a" }]', 'separate', true],
])('%j has a %s verifier', (toml, mode, stateful) => {
  const task = taskOf(toml);
  expect([task.verifier.mode, isStateful(task)]).toEqual([mode, stateful]);
});

test("a separate verifier has its own image, which holds the tests, or else the agent's and is given them", () => {
  const separate = 'environment.docker_image = "agent"\nverifier.environment_mode = "separate"';
  expect(taskOf(separate).verifier).toMatchObject({ environment: null, tests: ['tests'] });
  expect(taskOf(separate, 'tests/Dockerfile').verifier).toMatchObject({
    environment: { folder: 'tests', image: null, builds: true },
    tests: [],
  });
  expect(taskOf(`${separate}\nverifier.environment.docker_image = "own"`, 'tests/Dockerfile').verifier).toMatchObject({
    environment: { image: 'own', builds: false },
    tests: [],
  });
  expect(taskOf(`${separate}\nverifier.environment.cpus = 3`).verifier).toMatchObject({
    environment: { folder: 'environment', image: 'agent', cpus: 3 },
    tests: ['tests'],
  });
});

test('a step inherits what it does not set, and adds to artifacts and variables', () => {
  const { steps, checks, budget } = taskOf(`
    artifacts = ["out/"]
    multi_step_reward_strategy = "final"
    agent = { timeout_sec = 60, user = 1000 }
    verifier = { timeout_sec = 30, env = { A = "1", B = "1" }, network_mode = "no-network" }
    [[steps]]
    name = "one"
    min_reward = 0.5
    [[steps]]
    name = "two"
    artifacts = ["/more"]
    agent = { timeout_sec = 5, user = "dev" }
    verifier = { timeout_sec = 9, env = { B = "2" }, environment_mode = "separate" }`);
  expect(budget).toEqual({});
  expect(steps).toMatchObject([
    { instruction: 'steps/one/instruction.md', seconds: 60, agent: { user: '1000' }, minRewards: { reward: 0.5 } },
    { seconds: 5, agent: { user: 'dev', network: 'default' }, minRewards: {} },
  ]);
  expect(steps[1].verifier).toMatchObject({
    mode: 'separate',
    network: 'none',
    env: { A: '1', B: '2' },
    tests: ['tests', 'steps/two/tests'],
    artifacts: [{ source: '/out' }, { source: '/more' }],
  });
  expect(checks).toMatchObject([
    { id: 'one', step: 'one', weight: 0, timeoutSeconds: 30 },
    { id: 'two', step: 'two', weight: 1, timeoutSeconds: 9 },
  ]);
});

test.each([
  ['', null],
  ['proctor.setup = "npm ci"', null],
  ['verifier.environment.docker_image = "x"', 'has an image of its own'],
  ['verifier.network_mode = "public"', 'needs a network'],
  ['steps = [{ name = "a", agent = { user = 0 } }]', 'names a user'],
])('what %j needs of Docker', (toml, need) => {
  expect(dockerNeedOf(taskOf(toml))).toBe(need);
});

test.each(['environment.env', 'verifier.env', 'solution.env', 'proctor.setup = "x"\nproctor.setup_env'])(
  'a host variable in %j must be allowed, or have a default',
  (table) => {
    const reads = (inside: string, host: [string, string][]) => () =>
      requireHostVariables(taskOf(`${table}.KEY = "\${${inside}}"`), true, new Map(host));
    expect(reads('TOKEN', [['OTHER', 'x']])).toThrow('host variable TOKEN');
    expect(reads('TOKEN', [['TOKEN', '']])).not.toThrow();
    expect(reads('TOKEN:-', [])).not.toThrow();
  },
);
