import type { Command } from 'commander';

export function addExperiment(_program: Command): void {}
