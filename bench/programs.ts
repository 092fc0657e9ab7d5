import { type ExecFileOptions, execFile } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../activities/package-root.ts';

const shownCharacters = 2000;

/** Runs a program to its end, and gives what it printed. */
export function runProgram(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...options, encoding: 'utf8', maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim());
      const cause = error.code === 'ENOENT' ? 'is not installed' : `ended with ${error.signal ?? error.code}`;
      reject(new Error(`${program} ${cause}\n${`${stdout}${stderr}`.slice(-shownCharacters)}`.trim()));
    });
  });
}

export function runProctor(...args: string[]): Promise<string> {
  return runProgram(process.execPath, [join(packageRoot, 'dist/proctor.js'), ...args]);
}
