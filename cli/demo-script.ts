import type { Script, ScriptedReply } from '../infra/scripted-model.ts';

const fix = {
  path: 'ledger.js',
  old: '  return Math.round(amount);',
  new: [
    '  const isHalf = Math.abs(amount % 1) === 0.5;',
    '  const rounded = isHalf ? 2 * Math.round(amount / 2) : Math.round(amount);',
    '  return rounded === 0 ? 0 : rounded;',
  ].join('\n'),
};

const turns: ScriptedReply[] = [
  { calls: [{ name: 'bash', input: { command: 'node --test' } }] },
  { calls: [{ name: 'read', input: { path: 'ledger.js' } }] },
  { text: 'Math.round sends every half upwards.', calls: [{ name: 'edit', input: fix }] },
  { calls: [{ name: 'bash', input: { command: 'node --test' } }] },
  { calls: [{ name: 'finish', input: { status: 'done', summary: 'Halves now round to the even cent.' } }] },
];

/** Fixes the bundled ledger task as a model might. Its score is whatever the oracle then makes of the files. */
export const demoScript: Script = ({ turn }) => turns[turn - 1] ?? {};
