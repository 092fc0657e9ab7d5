import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { packageRoot } from '../../activities/package-root.ts';
import { commandList } from '../../cli/command-list.ts';

const entries = Object.values(commandList).flat();

test('each command loads the file of its own name', async () => {
  for (const [name, , load] of entries) {
    const { define } = await load();
    expect(define, name).toBe((await import(`../../cli/commands/${name}.ts`)).define);
    define(new Command(name));
  }
});

test('the manual has every command', () => {
  const manual = readFileSync(join(packageRoot, 'docs/commands.md'), 'utf8');
  expect(entries.map(([name]) => name).filter((name) => !new RegExp(`\`${name}[ \`]`).test(manual))).toEqual([]);
});
