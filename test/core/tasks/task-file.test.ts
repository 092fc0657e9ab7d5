import { describe, expect, test } from 'vitest';
import { resolveVariables } from '../../../core/tasks/host-variables.ts';
import { parseTaskFile, type TaskSettings } from '../../../core/tasks/task-file.ts';

const parse = (...lines: string[]): TaskSettings => parseTaskFile(lines.join('\n'), 'task.toml');
const hostVariable = (inside: string): string => `\${${inside}}`;
const unit = '[[proctor.checks]]\nid = "unit"\nrun = "true"';

describe('task.toml', () => {
  test('an empty file is a Harbor task with one reward check', () => {
    expect(parse()).toMatchObject({
      name: null,
      environment: { image: null, workdir: null, network: 'default', cpus: null, memoryMb: null },
      verifier: { mode: 'shared', tests: ['tests'] },
      keepHistory: true,
      checks: [
        { id: 'reward', kind: 'reward', run: 'bash -c /tests/test.sh', weight: 1, needs: [], timeoutSeconds: 600 },
      ],
    });
  });

  test("reads Harbor's fields, and accepts those that describe, are unknown or ask for nothing", () => {
    const settings = parse(
      'version = "1.0"\nsource = "x"\nartifacts = []\nnovel = 1',
      '[task]\nname = "org/name"\nauthors = [{ name = "A" }]\n[metadata]\ntags = ["a"]',
      '[verifier]\nenvironment_mode = "separate"\nenv = { A = "1" }\n[solution]\nenv = { B = "2" }',
      '[environment]\ndocker_image = "node:22"\nworkdir = "/usr/src/app/"\ncpus = 0.5\nmemory = "2G"\nstorage = "10G"',
      'gpus = 0\nmcp_servers = []\nbuild_timeout_sec = 600.0\nos = "linux"\nnovel = 1',
      `env = { LEVEL = "${hostVariable('LEVEL:-info')}", EMPTY = "${hostVariable('EMPTY:-')}" }`,
    );
    expect(settings).toMatchObject({ name: 'org/name', verifier: { env: { A: '1' } }, solutionEnv: { B: '2' } });
    expect(settings.environment).toMatchObject({
      image: 'node:22',
      workdir: '/usr/src/app',
      network: 'default',
      cpus: 0.5,
      memoryMb: 2048,
      storageMb: 10_240,
    });
    expect(resolveVariables(settings.environment.env, new Map())).toEqual({ LEVEL: 'info', EMPTY: '' });
  });

  test("the agent's timeout is the default for the budget's seconds", () => {
    const budgetOf = (budget: string): unknown => parse('agent.timeout_sec = 60', `proctor.budget = ${budget}`).budget;
    expect(budgetOf('{ turns = 5 }')).toEqual({ turns: 5, seconds: 60 });
    expect(budgetOf('{ seconds = 9 }')).toEqual({ seconds: 9 });
  });

  test("a check has its own timeout, or else the verifier's", () => {
    const { checks } = parse(
      'verifier.timeout_sec = 30',
      `${unit}\nkind = "command"\ntimeout_sec = 5\nnot_attempted_exit = 3`,
      '[[proctor.checks]]\nid = "speed"\nkind = "reward"\nreward_key = "speed"\nneeds = ["unit"]',
    );
    expect(checks).toMatchObject([
      { timeoutSeconds: 5, notAttemptedExit: 3 },
      { timeoutSeconds: 30, rewardKey: 'speed', needs: ['unit'] },
    ]);
  });

  test("a folder's glob may end in a slash", () => {
    expect(parse('proctor.ignore = ["node_modules/"]').ignore).toEqual(['node_modules']);
  });

  test.each([
    ['[proctor]', 'none'],
    ['environment.allow_internet = false', 'none'],
    ['environment.allow_internet = true\n[proctor]', 'public'],
    ['environment = { allow_internet = true, network_mode = "no-network" }', 'none'],
    ['agent.network_mode = "public"', 'public'],
    ['agent.network_mode = "no-network"\nverifier.network_mode = "no-network"', 'none'],
  ])('%j has the network %j', (toml, network) => {
    expect(parse(toml).agent.network).toBe(network);
  });

  test.each([
    'environment.gpus = 1',
    'environment.tpu = { type = "v4" }',
    'environment.mcp_servers = [{ name = "m" }]',
    'environment.skills_dir = "/skills"',
    'environment.network_mode = "allowlist"',
    'agent.allowed_hosts = ["example.com"]',
    'environment.os = "windows"',
  ])('refuses %s by name', (line) => {
    expect(() => parse(line)).toThrow(new RegExp(`^task.toml: "${line.split(' ')[0]}" .*not supported`));
  });

  test.each(['/', '/tests', '/logs/agent', '/solution/', '/usr', '/etc', '/proc/1', 'app', '/app/../etc', '//usr'])(
    'refuses the workdir %s',
    (path) => {
      expect(() => parse(`environment.workdir = "${path}"`)).toThrow('task.toml: "environment.workdir" ');
    },
  );

  test.each([
    ['[agent\n', 'line 1, column 7'],
    ['[Procter]', 'it has an unknown key "Procter"; did you mean "proctor"?'],
    ['[[checks]]', 'it has "checks" at the top level; did you mean "proctor.checks"?'],
    ['protected = ["package.json"]', 'it has "protected" at the top level'],
    ['proctor.protect = []', '"proctor" has an unknown key "protect"; did you mean "protected"?'],
    ['proctor.protected = ["../x"]', '"proctor.protected[0]" must be relative to the working directory'],
    ['proctor.ignore = ["/build"]', '"proctor.ignore[0]" must be relative to the working directory'],
    ['proctor.ignore = ["!keep"]', '"proctor.ignore[0]" must not start with "!"'],
    ['proctor.smoke = "a\\u0000"', '"proctor.smoke" must not contain a NUL'],
    ['task.name = "a\\nb"', '"task.name" must not contain control characters'],
    ['environment = { memory = "1G", memory_mb = 512 }', '"environment.memory" is not the same as "memory_mb"'],
    ['environment.memory = "lots"', '"environment.memory" must be a size such as "2G"'],
    ['environment.env."A B" = "1"', '"environment.env[\\"A B\\"]" is not a variable name'],
    ['proctor.repo = { url = "u", commit = "main" }', '"proctor.repo.commit" must be a commit\'s id'],
    ['proctor.repo = { url = "https://a:b@c/d", commit = "abcdef0" }', '"proctor.repo.url" must hold no credentials'],
    ['verifier = { environment_mode = "shared", environment = {} }', '"verifier.environment" is only for'],
    ['verifier.environment_mode = "shared"\nproctor.protected = ["a"]', '"proctor.protected" cannot be honoured'],
    ['artifacts = ["/a/../b"]', '"artifacts[0].source" must be an absolute path'],
    ['steps = [{ name = "a" }, { name = "A" }]', '"steps" must each have a name of their own'],
    ['steps = [{ name = "../a" }]', '"steps[0].name" must be the name of a folder'],
    [`steps = [{ name = "a" }]\n${unit}`, '"proctor.checks" cannot go with steps'],
    ['agent.user = "a b"', '"agent.user" must be a name or a number'],
    ['[[proctor.checks]]\nkind = "reward"', 'check number 1: "id" is missing'],
    [`${unit}\nkind = "test"`, 'check "unit": "kind" must be "command", "tests"'],
    [
      `${unit}\nkind = "tests"`,
      'check "unit": "report" is missing; a tests check needs the path of its JUnit or TAP file',
    ],
    [`${unit}\nkind = "command"\nwieght = 2`, 'check "unit": it has an unknown key "wieght"; did you mean "weight"?'],
    [`${unit}\nkind = "command"\nweight = 0`, 'check "unit": "weight" must be more than 0'],
    [`${unit}\nkind = "command"\nweight = inf`, 'check "unit": "weight" must be a number, not Infinity'],
    [`${unit}\nkind = "command"\nexpect = "("`, 'check "unit": "expect" is not a JavaScript regular expression'],
    [`${unit}\nkind = "command"\nneeds = ["unit"]`, 'check "unit" needs "unit"'],
  ])('explains what is wrong with %j', (toml, message) => {
    expect(() => parse(toml)).toThrow(`task.toml: ${message}`);
  });
});
