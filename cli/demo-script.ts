import type { Client } from '../api/client.ts';
import type { RunSpecInput } from '../core/run-spec.ts';
import type { Script, ScriptedReply } from '../infra/scripted-model.ts';

/** An example that runs offline. */
export interface Demo<Result> {
  script: Script;
  /** `provider` is the key under which the script answers. */
  run(client: Client, provider: string): Promise<Result>;
  format(result: Result): string;
  isWhole(result: Result): boolean;
}

/** So small a budget that the last session runs out of turns, and has to be rescued. */
export const demoSpec = {
  harness: 'orchestrated',
  budget: { turns: 12 },
  judge: { every: 2 },
  rescue: { turns: 5 },
} satisfies Partial<RunSpecInput>;

const call = (name: string, input: object): ScriptedReply => ({ calls: [{ name, input }] });
const bash = (command: string): ScriptedReply => call('bash', { command });
const edit = (old: string, replacement: string): ScriptedReply =>
  call('edit', { path: 'ledger.js', old, new: replacement });
const finish = (summary: string): ScriptedReply => call('finish', { status: 'done', summary });

const subtasks = [
  { id: 'reproduce', goal: 'Find the failing test.', deps: [], criterion: 'The cause is known.' },
  { id: 'round', goal: 'Round halves to even.', deps: ['reproduce'], criterion: 'node --test passes.' },
];

const toEven = 'Math.abs(amount % 1) === 0.5 ? 2 * Math.round(amount / 2) : Math.round(amount)';

/** Each session's turns, by words that only its first message has. A rescue goes on where its session stopped. */
const sessions: Record<string, ScriptedReply[]> = {
  'You are the planner': [call('read', { path: 'ledger.js' }), call('submit_plan', { subtasks })],
  'Your subtask: reproduce': [
    {
      calls: [
        ...(bash('node --test').calls ?? []),
        { name: 'record_lesson', input: { text: 'Math.round sends every half upwards.' } },
      ],
    },
    finish('"rounds 2.5 to 2" fails, because roundCents is Math.round.'),
  ],
  'Your subtask: round': [
    edit('Math.round(amount)', 'Math.floor(amount)'),
    bash('node --test'),
    edit('Math.floor(amount)', toEven),
    finish('Halves now round to the even cent.'),
  ],
  'You are the integration session': [
    bash('node --test'),
    call('read', { path: 'ledger.test.js' }),
    call('read', { path: 'ledger.js' }),
    bash(`node -e "import('./ledger.js').then((m) => console.log(m.roundCents(-0.2)))"`),
    edit(toEven, `(${toEven}) + 0`),
    finish('Halves round to even, and zero has no sign.'),
  ],
};

/** Fixes the bundled ledger task as a model might. Its score is whatever the oracle then makes of the files. */
export const demoScript: Script = ({ body, turn }) => {
  const first = body.messages[1]?.content ?? '';
  if (!body.tools) {
    const isWrong = /^\+.*Math\.floor/m.test(first);
    return { text: isWrong ? 'OFF TRACK. Math.floor breaks 2.6; treat only exact halves differently.' : 'ON TRACK' };
  }
  const session = Object.entries(sessions).find(([words]) => first.includes(words))?.[1];
  if (session) return session[turn - 1] ?? {};
  // In the experiment, only the arm that is told to check its work thinks of negative zero.
  const fix = body.messages[0]?.content?.includes('Check each rule') ? `(${toEven}) + 0` : toEven;
  return turn === 1 ? edit('Math.round(amount)', fix) : finish('Halves round to even.');
};
