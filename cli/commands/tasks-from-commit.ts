import type { Command } from 'commander';

export function addFromCommit(_tasks: Command): void {}
