import type { Script, ScriptedAnswer, ScriptedReply } from '../../infra/scripted-model.ts';
import { cast, handOver } from './cast.ts';
import { bash, call, turns } from './scripts.ts';

const saying = (text: string, reply: ScriptedReply) => ({ ...reply, text });
const edit = (old: string, replacement: string) => call('edit', { path: 'ledger.js', old, new: replacement });
const toEven = 'Math.abs(amount % 1) === 0.5 ? 2 * Math.round(amount / 2) : Math.round(amount)';

const subtasks = [
  { id: 'reproduce', deps: [], goal: 'Find out which amounts are rounded wrongly.', criterion: 'The cause is known.' },
  { id: 'round', deps: ['reproduce'], goal: 'Round exact halves to the even cent.', criterion: 'node --test passes.' },
  { id: 'document', deps: ['reproduce'], goal: 'Describe the rule, with examples.', criterion: 'docs/ has them.' },
];

const guide = `# Rounding

Amounts are **whole cents**. An exact half goes to the even cent, so that errors cancel out.

| Amount | Cents |
| ------ | ----- |
| 2.5    | 2     |
| 3.5    | 4     |

- \`roundCents\` never gives a negative zero
- See [the cases](cases.jsonl)
`;
const writeCases = `printf '{"amount":%s,"cents":%s}\\n' 2.5 2 3.5 4 > docs/cases.jsonl`;

export const secondTry = saying(
  'Flooring breaks ordinary amounts such as 2.6. Only an **exact** half needs another rule.',
  edit('Math.floor(amount)', toEven),
);

/**
 * A scripted parallel run of the bundled ledger task, with a wrong turn that the judge catches. It leaves negative
 * zero unmended, so one hidden test fails. `atSecondTry` stands in for that turn, so that a test can hold it back.
 */
export function ledgerStory(atSecondTry: Script | ScriptedAnswer = secondTry): Script {
  return cast({
    planner: turns(call('read', { path: 'ledger.js' }), call('submit_plan', { subtasks })),
    reproduce: turns(
      {
        calls: [
          ...bash('node --test').calls,
          ...call('record_lesson', { text: 'Math.round sends every half upwards.' }).calls,
        ],
      },
      handOver('"rounds 2.5 to 2" fails, because roundCents is Math.round.'),
    ),
    round: turns(
      saying('The halves go up, so I will round down instead.', edit('Math.round(amount)', 'Math.floor(amount)')),
      bash("node --test --test-reporter=tap | grep -E '^(ok|not ok)'"),
      atSecondTry,
      handOver('Halves now round to the even cent.'),
    ),
    document: turns({
      calls: [
        ...call('write', { path: 'docs/rounding.md', content: guide }).calls,
        ...bash(writeCases).calls,
        ...handOver('The rule is in docs/rounding.md.').calls,
      ],
    }),
    judge: ({ body }) => ({
      text: /^\+.*Math\.floor/m.test(body.messages[1].content)
        ? 'OFF TRACK. `Math.floor` breaks 2.6; treat only exact halves differently.'
        : 'ON TRACK',
    }),
  });
}
