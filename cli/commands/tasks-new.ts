import type { Command } from 'commander';

export function addNew(_tasks: Command): void {}
