import type { Command } from 'commander';

export function addExperiments(_program: Command): void {}
