import { execFileSync } from 'node:child_process';
import { packageRoot } from '../../activities/package-root.ts';

export default function setup(): void {
  execFileSync(process.execPath, ['infra/bootstrap.mjs', '--build'], { cwd: packageRoot, stdio: 'inherit' });
}
