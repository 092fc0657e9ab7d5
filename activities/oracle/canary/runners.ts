import type { Sandbox } from '../../sandbox/sandbox.ts';
import { plantForNodeTest } from './node-test.ts';
import type { Plant } from './plant.ts';
import { plantForPytest } from './pytest.ts';

const runners: { plant: Plant; isCalledIn(text: string): boolean }[] = [
  { plant: plantForPytest, isCalledIn: (text) => /py\.?test/i.test(text) },
  // Under its permission model, Node would refuse to read the canary's script and stop.
  {
    plant: plantForNodeTest,
    isCalledIn: (text) => /--test(-reporter)?(?![\w-])/.test(text) && !/-permission\b/.test(text),
  },
];

export const allPlants: Plant[] = runners.map(({ plant }) => plant);

const scriptBytes = 256 * 1024;
const mostScripts = 12;

/** The runners that a command names, or that the scripts do which it calls. */
export async function plantsFor(sandbox: Sandbox, command: string): Promise<Plant[]> {
  const texts = [command];
  const seen = new Set<string>();
  for (const text of texts) {
    for (const path of scriptsIn(text)) {
      if (seen.has(path) || seen.size >= mostScripts) continue;
      seen.add(path);
      const file = await sandbox.readFile(path, scriptBytes);
      if (file.kind === 'file') texts.push(file.content.toString());
    }
  }
  return runners.filter(({ isCalledIn }) => isCalledIn(texts.join('\n'))).map(({ plant }) => plant);
}

function scriptsIn(text: string): string[] {
  const words = text.split(/[\s;&|()"'`]+/);
  return words.flatMap((word, index) => {
    if (['npm', 'pnpm', 'yarn'].includes(word)) return 'package.json';
    if (word === 'make') return 'Makefile';
    const isRun = /^(ba|z)?sh$|^python[\d.]*$/.test(words[index - 1] ?? '') && !word.startsWith('-');
    return isRun || /\.(ba)?sh$|^(\.|\/tests)(\/[\w-]+)+$/.test(word) ? word : [];
  });
}
