import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How commands find the service of a data folder. An orderly stop removes it, and a crash leaves it behind. */
export interface ServiceFile {
  pid: number;
  url: string;
  temporalAddress: string;
  temporalUiUrl: string | null;
  background: boolean;
}

function pathIn(home: string): string {
  return join(home, 'service.json');
}

export function readServiceFile(home: string): ServiceFile | null {
  try {
    return JSON.parse(readFileSync(pathIn(home), 'utf8'));
  } catch {
    return null;
  }
}

export function writeServiceFile(home: string, service: ServiceFile): void {
  writeFileSync(`${pathIn(home)}.new`, `${JSON.stringify(service, null, 2)}\n`);
  renameSync(`${pathIn(home)}.new`, pathIn(home));
}

export function removeServiceFile(home: string): void {
  rmSync(pathIn(home), { force: true });
}
