import type { Command } from 'commander';

export function addLeaderboard(_program: Command): void {}
