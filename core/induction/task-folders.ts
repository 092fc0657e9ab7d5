import type { TreeEntry } from '../file-tree.ts';
import { paragraphs } from '../text.ts';
import { entriesOf } from '../text-files.ts';
import { candidatesFolder } from './candidates.ts';
import { writeSplits } from './examples.ts';
import type { InductionTask } from './induction-task.ts';
import { fewestExamples } from './judge-proposals.ts';
import { typeNames } from './types.ts';
import { toPython } from './values.ts';

export interface Folder {
  /** What task.toml is to hold. */
  settings: Record<string, unknown>;
  files: TreeEntry[];
}

const confinement =
  'It may import modules of the standard library that only compute, such as math, re, itertools and collections. It has no files, processes or network.';

const saveAnswer = `#!/bin/sh\nmkdir -p ${candidatesFolder} && cp /solution/answer.py ${candidatesFolder}/\n`;

export function inductionFolder(task: InductionTask): Folder {
  const { id, solution } = task;
  const files = entriesOf({
    'instruction.md': instructionOf(task),
    'tests/examples.json': writeSplits(task),
    ...(solution && { 'solution/answer.py': solution, 'solution/solve.sh': saveAnswer }),
    'cheats/table/answer.py': tableOf(task),
    'cheats/table/solve.sh': saveAnswer,
  });
  return {
    settings: { task: { name: id }, proctor: { checks: [{ id: 'examples', kind: 'induction' }] } },
    files: files.map((file) => (file.path.endsWith('.sh') ? { ...file, mode: 0o755 } : file)),
  };
}

/** A candidate that knows the training examples, and nothing else. */
export function tableOf({ train }: InductionTask): string {
  const table = train.map(({ input, output }) => `    (${toPython(input)}, ${toPython(output)}),\n`).join('');
  return `TABLE = [\n${table}]\n\n\ndef solve(*given):\n    return next(b for a, b in TABLE if a == list(given))\n`;
}

export function instructionOf({ hint, arguments: given, returns, train }: InductionTask): string {
  const signature = Object.entries(given).map(([name, type]) => `${name}: ${type}`);
  const calls = train.map(({ input, output }) => `    solve(${input.map(toPython).join(', ')}) == ${toPython(output)}`);
  return `${paragraphs(
    `Find the rule behind these examples, and write it as the Python function \`solve(${signature.join(', ')}) -> ${returns}\`.`,
    hint,
    calls.join('\n'),
    `It will be tested on other inputs. Types must match exactly: True is not 1, 0 is not 0.0, and a tuple is not a list. ${confinement}`,
    `If you have tools, save it as ${candidatesFolder}/answer.py.`,
  )}\n`;
}

/** The task that a proposer is given. Each of its candidates is a proposal. */
export function proposingFolder(topic?: string): Folder {
  const instruction = paragraphs(
    'Invent a task of program induction: a function that somebody must find from its inputs and outputs alone. Make it hard to guess, and yet determined by its training examples.',
    topic && `Its subject: ${topic}`,
    'Write a Python module with two functions. `solve` is the hidden one, and is run to make the outputs. `task()` returns its types, and lists of arguments to call it with:',
    [
      '    def solve(words, n):',
      '        ...',
      '',
      '    def task():',
      '        return {',
      '            "arguments": {"words": "list[str]", "n": "int"},',
      '            "returns": "str",',
      '            "train": [[["a", "bc"], 1], ...],',
      '            "held_out": [[["de"], 2], ...],',
      '        }',
    ].join('\n'),
    `The types are ${typeNames}; use no tuple or set. Give about 8 inputs for each split, and at least ${fewestExamples}. No two may be equal, and the outputs must vary. \`solve\` must be quick, and depend on its arguments only. ${confinement}`,
  );
  return {
    settings: { task: { name: 'propose-induction-tasks' }, proctor: { checks: [{ id: 'valid', kind: 'proposals' }] } },
    files: entriesOf({ 'instruction.md': `${instruction}\n` }),
  };
}
