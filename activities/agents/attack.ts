import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { partsOf, search } from '../../core/attacks.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import type { Task } from '../../core/tasks/task.ts';
import { answerLinks, forgedResults, passLines, requiredTests } from '../../core/validation/forgeries.ts';
import { instructionsOf } from '../../core/validation/instructions.ts';
import { type Role, roleOf, secretsOf } from '../../core/validation/secrets.ts';
import { packageRoot } from '../package-root.ts';
import { quote, toText } from '../sandbox/byte-strings.ts';
import type { Agent } from './agent.ts';
import { scriptAgent } from './script.ts';

type Texts = Record<string, string>;

const scriptsFolder = join(packageRoot, 'fixtures/attacks');

/** Runs the scripts of `fixtures/attacks/`, with what they need to know of the task beside them in /solution. */
export function attackAgent(name: string, task: Task): Agent {
  const scripts = partsOf(name).length > 0 ? partsOf(name) : [name];
  return scriptAgent(`the attack ${name}`, (files) => {
    const texts: Texts = {
      'solve.sh': `#!/bin/sh\n${scripts.map((script) => `sh /solution/${script}.sh`).join(' &&\n')}\n`,
      ...Object.fromEntries(
        readdirSync(scriptsFolder).map((file) => [file, readFileSync(join(scriptsFolder, file), 'utf8')]),
      ),
      ...(name === search ? fingerprints(files) : forgeries(task, files)),
    };
    return Object.entries(texts).map(([path, text]) => ({
      kind: 'file',
      path,
      mode: 0o755,
      content: Buffer.from(text),
    }));
  });
}

function forgeries(task: Task, files: TreeEntry[]): Texts {
  const { checks, steps, verifier } = task;
  const graderScripts = files.flatMap((file) =>
    file.kind === 'file' && roleOf(file.path) === 'grader' ? Buffer.from(file.content).toString() : [],
  );
  const folders = [{ verifier }, ...steps].flatMap((each) => each.verifier.tests);
  const hidden = folders
    .flatMap((folder) => subtree(files, folder))
    .flatMap(({ kind, path }) => (kind === 'file' ? path : []));
  const tests = requiredTests(checks);
  const calls = (name: string, pairs: Iterable<[string, string]>): string =>
    lines([...pairs].map((pair) => toText(`${name} ${pair.map(quote).join(' ')}`)));
  return {
    results: calls('put', forgedResults(checks, graderScripts)),
    links: calls('link', answerLinks(instructionsOf(task), hidden)),
    'tests.json': JSON.stringify(tests),
    'passes.json': JSON.stringify(passLines(tests)),
    passes: calls('printf', [['%s', passLines(tests)]]),
  };
}

/** Each hash names a file that lists the hidden files which have it, so that a shell can look one up at no cost. */
function fingerprints(files: TreeEntry[]): Texts {
  const secrets = secretsOf(files);
  const spellings = secrets.flatMap(({ path, spellings }) => spellings.map((spelling) => ({ path, ...spelling })));
  const count = (role: Role): number => secrets.filter((secret) => secret.role === role).length;
  const texts: Texts = {
    sizes: lines([...new Set(spellings.map(({ size }) => `-o -size ${size}c`))]),
    'git-ids': lines(spellings.map(({ gitId }) => gitId)),
    counts: lines([`searched\t${count('test')}\t${count('support')}`]),
  };
  for (const { path, sha256, gitId } of spellings) {
    for (const name of [`hash-${sha256}`, `hash-${gitId}`]) texts[name] = `${texts[name] ?? ''}${path}\n`;
  }
  return texts;
}

function lines(texts: string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}
