import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

/** Found by the package's own name, so it is the same from the source and from `dist/`. */
export const packageRoot: string = dirname(require.resolve('proctor/package.json'));

export const version: string = (require('proctor/package.json') as { version: string }).version;
