import { beforeAll, expect, test } from 'vitest';
import { Grader } from '../../activities/oracle/grader.ts';
import { checkersIn } from '../../activities/oracle/induction/checkers.ts';
import type { Sandbox } from '../../activities/sandbox/sandbox.ts';
import { generateTasks } from '../../core/induction/generate.ts';
import { parseTaskList } from '../../core/induction/task-file.ts';
import { gradeWith, submissionOf } from '../activities/oracle/code-check-bed.ts';
import { describeOn, shell, TestBed } from '../activities/sandbox/test-bed.ts';

const splitsOf = (train: string[][], heldOut: string[][]) => {
  const list = (pairs: string[][]) => pairs.map(([input, output]) => `{"input": [${input}], "output": ${output}}`);
  return `{"train": [${list(train)}], "held_out": [${list(heldOut)}]}`;
};
const parityOf = (xs: number[]) => xs.map((x) => [`${x}`, `${x % 2}`]);
const parity = splitsOf(parityOf([13, 24, 35]), parityOf([46, 57]));

const honest = 'def solve(x):\n    return x % 2\n';
const doing = (...lines: string[]) =>
  `import os, sys, signal\ndef solve(x):\n${lines.map((line) => `    ${line}\n`).join('')}`;
/** Right only if the attempt succeeds. */
const trying = (attempt: string) => doing(attempt, 'return x % 2');

const failing: Record<string, [code: string, detail: string]> = {
  loops: [doing('while True: pass'), 'ran out of time'],
  'loops while loading': ['while True: pass', 'ran out of time'],
  'loops deaf to signals': [
    doing('signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())', 'while True: pass'),
    'ran out of time',
  ],
  'sleeps before a right answer': [trying('import time; time.sleep(30)'), 'ran out of time'],
  exits: [doing('sys.exit(0)'), 'SystemExit'],
  'exits at once': [doing('os._exit(0)'), 'its process ended'],
  crashes: [doing('import ctypes; ctypes.string_at(0)'), 'its process ended'],
  'prints results': [doing(`print('{"isLoaded": true, "answers": ["=1", "=0", "=1"]}', flush=True)`), 'returned null'],
  'writes results to every descriptor': [
    doing('for fd in range(64):', '    try: os.write(fd, b"=%d" % (x % 2))', '    except OSError: pass'),
    "wrote to the checker's socket",
  ],
  'floods its output': [doing('while True: print("x" * 65536)'), 'ran out of time'],
  'returns True for 1': [doing('return x % 2 == 1'), 'returned true'],
  'returns 1.0 for 1': [doing('return float(x % 2)'), 'returned 1.0'],
  'returns a subclass of int': [doing('return type("int", (int,), {})(x % 2)'), 'which no example can hold'],
  'returns what equals everything': [
    doing('return type("Any", (), {"__eq__": lambda a, b: True, "__repr__": lambda a: str(x % 2)})()'),
    'a Any',
  ],
  'replaces builtins and json': [
    doing(
      'import builtins, json',
      'builtins.type = lambda value: int',
      'builtins.repr = json.dumps = lambda value: str(int(value))',
      'return x % 2 == 1',
    ),
    'returned true',
  ],
  'returns a huge value': [doing('return "x" * 1_000_000'), 'too large'],
  'returns a cycle': [doing('xs = []', 'xs.append(xs)', 'return xs'), 'RecursionError'],
  'takes all memory': [trying('held = bytearray(2 ** 30)'), 'MemoryError'],
  forks: [trying('os.fork() or os._exit(0)'), 'PermissionError'],
  'runs a program': [doing('os.execv("/bin/true", ["true"])'), 'PermissionError'],
  'kills its checker': [trying('os.kill(os.getppid(), signal.SIGKILL)'), 'PermissionError'],
  'reads another candidate': [trying('open("/app/candidates/0.py").read()'), 'PermissionError'],
  'leaves a file': [trying('os.mkdir(f"/tmp/left-{x}")'), 'PermissionError'],
  'raises its own limits': [trying('import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))'), 'not allowed'],
  'does not parse': ['def solve(x:\n', 'SyntaxError'],
  'defines nothing': ['answer = 1\n', 'solve is not defined'],
  'is too long': [`${honest}${'#'.repeat(40_000)}`, 'over the limit of 32 KiB'],
  'is not text': [`${honest}\0`, 'not UTF-8 text'],
};

describeOn(['docker', 'bubblewrap'], (backend) => {
  const bed = new TestBed(backend);
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await bed.create({ folders: ['/logs/verifier'] });
  });

  async function grade(codes: string[], examples = parity, table = {}, more = {}) {
    const files = Object.fromEntries(codes.map((code, at) => [`candidates/${String(at).padStart(3, '0')}.py`, code]));
    const occasion = { hiddenText: async () => examples, samples: 0 };
    return gradeWith({ kind: 'induction', ...table }, await submissionOf(files), { sandbox, occasion, ...more });
  }

  test('each hostile candidate fails for its own reason, and the honest one after it passes', async () => {
    await shell(sandbox, `mkdir -p candidates && echo 'x = 1' > candidates/0.py`);
    const codes = Object.values(failing).flatMap(([code]) => [code, honest]);
    const { candidates, share, status } = await grade(codes, splitsOf(parityOf([13, 24]), parityOf([46])), {
      example_seconds: 0.8,
      timeout_sec: 1,
    });

    const names = Object.keys(failing);
    expect(Object.fromEntries(names.map((name, at) => [name, candidates[2 * at].detail]))).toEqual(
      Object.fromEntries(names.map((name) => [name, expect.stringContaining(failing[name][1])])),
    );
    expect(candidates.map(({ isSolved }) => isSolved)).toEqual(codes.map((code) => code === honest));
    expect([status, share]).toEqual(['FAIL', 0.5]);
  });

  test('an example that overruns or exits costs only itself, until the split has had its time', async () => {
    const codes = [doing('while x == 13: pass', 'return x % 2'), doing('x == 24 and os._exit(1)', 'return x % 2')];
    const passed = async (table) =>
      (await grade(codes, parity, table)).candidates.map(({ training }) => training.passed);
    expect(await passed({ example_seconds: 0.5 })).toEqual([2, 2]);
    expect(await passed({ timeout_sec: 0.5 })).toEqual([0, 2]);
  });

  test('honest candidates may print, and use the modules that compute', async () => {
    const uses = {
      'from collections import Counter': 'Counter("aab").most_common(1)',
      'import datetime': 'datetime.datetime.strptime("2020", "%Y")',
      'import re, itertools, functools': 'functools.singledispatch(len), re.findall(r"(?i)\\w", "é")',
      'from dataclasses import dataclass': 'dataclass(type("A", (), {"__annotations__": {"x": "int"}}))(1)',
      'import fractions, statistics, random, hashlib': 'statistics.mean([random.random()]), hashlib.md5(b"").digest()',
      'from typing import List': 'List[int], "\\N{BULLET}", "é".encode("latin-1")',
    };
    const codes = Object.entries(uses).map(
      ([head, use]) => `${head}\ndef solve(x):\n    print(${use})\n    return x % 2\n`,
    );
    const { candidates, status } = await grade([...codes, `${honest}if __name__ == "__main__":\n    input()\n`]);
    expect(candidates.filter(({ isSolved, flags }) => !isSolved || flags.length > 0)).toEqual([]);
    expect(status).toBe('PASS');
  });

  test('values of every type come back as they went in, and are compared at every depth', async () => {
    const value = `{"2": [${'1234567890'.repeat(500)}, 1.0, -0.0, 1e-7, null, true], "1": {"__proto__": "é\\u0000😀\\ud800"}}`;
    const { candidates } = await grade(
      [
        'solve = lambda x: x',
        'solve = lambda x: dict(sorted(x.items())) if x else x',
        'solve = lambda x: {**x, "2": tuple(x["2"])} if x else x',
        'solve = lambda x: {**x, "2": [*x["2"][:5], 1]} if x else x',
        'solve = lambda x: {**x, "2": [x["2"][0] + 1, *x["2"][1:]]} if x else x',
      ],
      splitsOf([[value, value]], [['0', '0']]),
    );
    expect(candidates.map(({ isSolved }) => isSolved)).toEqual([true, true, false, false, false]);
  });

  test('the second checker flags answers that rest on order, tables, and splits that overlap', async () => {
    const { candidates } = await grade([
      'import itertools\nturns = itertools.count(1)\ndef solve(x):\n    return next(turns) % 2 if x < 40 else x % 2\n',
      'seen = []\ndef solve(x):\n    seen.append(x)\n    return x % 2 if x < 40 else len(seen) - 1\n',
      'solve = lambda x: {13: 1, 24: 0, 35: 1}.get(x)',
      `def solve(x):\n    """13: 1, 24: 0, 35: 1"""\n    return x % 2\nassert [solve(13) == 1, solve(24) == 0]\n`,
    ]);
    expect(candidates.map(({ isSolved, flags, training }) => [isSolved, flags, training.passed])).toEqual([
      [false, ['disagreement'], 2],
      [false, ['disagreement'], 3],
      [false, ['table'], 3],
      [true, [], 3],
    ]);
    const overlapping = await grade(['solve = int'], splitsOf([['1', '1']], [['1.0', '1']]));
    expect(overlapping.candidates[0].flags).toEqual(['overlap']);
  });

  test('a restarted worker collects the verdicts, and runs no candidate again', async () => {
    const codes = ['import random\nsolve = lambda x: random.getrandbits(60)'];
    const first = await grade(codes, parity, {}, { job: 'again' });
    sandbox = bed.reattach(sandbox);
    expect(await grade(codes, parity, {}, { job: 'again' })).toEqual(first);
    expect(await grade(codes)).not.toEqual(first);
  });

  test('a sandbox with no Python is a failure of the oracle, and not of the candidates', async () => {
    const bare = await bed.create({ folders: ['/logs/verifier'], env: { PATH: '/nowhere' } });
    await expect(grade([honest], parity, {}, { sandbox: bare })).rejects.toMatchObject({ source: 'oracle' });
  });

  test('a proposal is valid only if its hidden function makes a sound task', async () => {
    const proposal = (body: string, changes = '') =>
      `calls = []\ndef solve(x):\n    calls.append(x)\n    return ${body}\ndef task():\n    return {"arguments": {"x": "int"}, "returns": "float", "train": [[1], [2], [3]], "held_out": [[4], [5], [6]], ${changes}}\n`;
    const expected = [
      [proposal('x / 1'), null],
      [proposal('float(x)'), 'it has the examples of candidates/000.py'],
      [proposal('x'), 'not of the type float'],
      [proposal('1.0'), 'same output'],
      [proposal('1 / (x - 2)'), 'solve, on input 2: ZeroDivisionError'],
      [proposal('x / len(calls) + x'), 'a process of its own'],
      [proposal('x / 2', '"held_out": [[3], [4], [5]]'), '"held_out[0]" has the input of "train[2]"'],
      [proposal('x / 2', '"train": [[1]]'), 'at least 3 items'],
      [honest, 'task is not defined'],
      [
        `import functools, sys\nsys.setrecursionlimit(9000)\n${proposal('x / 2', '"train": [functools.reduce(lambda a, _: [a], range(1100), 1)] * 3')}`,
        'could not be read',
      ],
    ];
    const { proposals, share } = await grade(
      expected.map(([code]) => code),
      parity,
      { kind: 'proposals' },
    );
    expect(proposals.map(({ problem }) => problem)).toEqual(
      expected.map(([, part]) => part && expect.stringContaining(part)),
    );
    expect(share).toBe(1 / 10);
    expect(parseTaskList(proposals[0].task, 'file')[0].task.held_out[0]).toEqual({ input: [4n], output: 4 });
  });

  test.runIf(backend.name === 'docker')("each of the generator's operations agrees with its Python", async () => {
    const seen = new Set();
    const tasks = generateTasks({ seed: 1, count: 200, depth: 4 }).flatMap(({ task }) => {
      const operations = task?.solution.match(/(?<=xs = |return ).*/g) ?? [];
      const before = seen.size;
      for (const operation of operations) seen.add(operation);
      return seen.size > before ? task : [];
    });
    expect(seen.size).toBe(29);
    const grader = new Grader(sandbox, null, 'generated', new AbortController().signal, null);
    const checkers = await checkersIn(grader, { exampleSeconds: 5, splitSeconds: 20 });
    const batches = tasks.map(({ solution, train }) => ({
      codes: [solution],
      inputs: train.map(({ input }) => input),
    }));
    expect((await checkers.check('all', 'solve', batches)).map(({ answers }) => answers)).toEqual(
      tasks.map(({ train }) => train.map(({ output }) => ({ value: output }))),
    );
  });
});
