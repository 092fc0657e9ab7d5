import type { Command } from 'commander';

export function addTrajectory(_program: Command): void {}
