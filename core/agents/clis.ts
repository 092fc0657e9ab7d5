import { claudeCode } from './claude-code.ts';
import type { Cli } from './cli.ts';
import { codex } from './codex.ts';
import { pi } from './pi.ts';

export const clis = { 'claude-code': claudeCode, codex, pi } satisfies Record<string, Cli>;

export type CliName = keyof typeof clis;
export const cliNames = Object.keys(clis) as [CliName, ...CliName[]];
