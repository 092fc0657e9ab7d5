import { looksLikeSource, looksLikeTest } from './file-names.ts';

/** Without its spaces. A shorter line is a quotation only if it is the whole fix. */
const shortestLine = 16;
const shortestFix = 6;

/** Names, signatures and messages are what an instruction has to give. */
const givesNothingAway =
  /^((export|import|from|package|use|def|async def|function|async function|class|interface|type|func|fn|pub|public)\b|#|\/\/|\/?\*|@|["'`]|module\.exports|\w+\([^()]*\)(:.*)?\s*\{$)/;

/** The lines of code that a diff adds, and that the instruction spells out. */
export function quotedLines(instruction: string, diff: string): string[] {
  const added = new Map<string, string>();
  const before = new Set<string>();
  let isCode = false;
  for (const line of diff.split('\n')) {
    if (line.startsWith('diff --git ')) {
      const path = line.replace(/"$/, '');
      isCode = looksLikeSource(path) && !looksLikeTest(path);
    } else if (isCode && !/^(\+\+\+|---) /.test(line)) {
      const code = line.slice(1).trim();
      if (!line.startsWith('+')) before.add(squeeze(code));
      else if (isLogic(code)) added.set(squeeze(code), code);
    }
  }

  const text = squeeze(instruction);
  const fix = [...added].filter(([squeezed]) => !before.has(squeezed) && squeezed.length >= shortestFix);
  const quoted = fix.filter(([squeezed]) => text.includes(squeezed));
  const isWholeFix = quoted.length === fix.length;
  return quoted.filter(([squeezed]) => isWholeFix || squeezed.length >= shortestLine).map(([, code]) => code);
}

function isLogic(code: string): boolean {
  return /[=(<>+*%[]|^return\b/.test(code) && !givesNothingAway.test(code);
}

function squeeze(text: string): string {
  return text
    .replace(/\s+/g, '')
    .replaceAll('"', "'")
    .replace(/[;,{:]$/, '');
}
