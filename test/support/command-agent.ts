import { readFileSync } from 'node:fs';

/** An agent that runs a JavaScript module. */
export const nodeAgent = (source: string) => ({
  command: 'node --input-type=module -e "$SOURCE"',
  env: { SOURCE: source },
});

export const loopAgent = nodeAgent(readFileSync(new URL('loop-agent.mjs', import.meta.url), 'utf8'));

export const answer = { text: 'All done.' };
