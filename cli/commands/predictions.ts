import type { Command } from 'commander';

export function addPredictions(_program: Command): void {}
