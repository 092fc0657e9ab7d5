import type { Command } from 'commander';

export function addImport(_tasks: Command): void {}
