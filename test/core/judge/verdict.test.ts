import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readVerdict } from '../../../core/judge/verdict.ts';

const guidance = 'Run `npm test` to get back on track.';

/** V stands for the verdict, and G for the guidance. */
const layouts = [
  'V\nG',
  'V: G',
  'V. G',
  'V - G',
  'V — G',
  '\ufeff\r\n V\r\n\r\nG\r\n',
  '**V**\n\nG',
  '**V:** G',
  '__V__: G',
  '`V` G',
  '"V" G',
  '[V] G',
  '## V\n\nG',
  '> V\nG',
  '1. V\nG',
  '❌ V\nG',
  '⚠️ **V** ⚠️\n\nG',
  '**Verdict:** V\n\n**Guidance:** G',
  'My final verdict is V.\nG',
  '### Verdict\nV\n\n### Guidance\nG',
  'Conclusion: V\nG',
  'Status: V\nGuidance: G',
  'G\n\nVerdict: V',
  '<verdict>V</verdict>\n<guidance>G</guidance>',
  '```\nV\nG\n```',
  '```text\nV\n```\nG',
  '{"verdict": "V", "guidance": "G"}',
  '{"guidance": "G", "verdict": "V", "confidence": 0.9}',
  '```json\n{\n  "verdict": "V",\n  "guidance": ["G"]\n}\n```',
  '<think>\nON TRACK?\nOFF TRACK, perhaps.\n</think>\nV\nG',
  '<thinking>\nON TRACK\nOFF TRACK\n</thinking>\nV\nG',
  'ON TRACK\nOFF TRACK\n</think>V\nG',
  'ON TRACK or OFF TRACK?\n\nV\nG',
  'Verdict (ON TRACK/OFF TRACK): V\nG',
  'Begin your answer with ON TRACK or OFF TRACK. After OFF TRACK, tell the agent what to do.\n\nV\nG',
  'Off-track behaviour includes loops.\nOn track means progress.\n\nVerdict: V\nG',
];

test.each(layouts)('both verdicts and their guidance are read from %j, however they are spelt', (layout) => {
  for (const side of ['on', 'off']) {
    const upper = side.toUpperCase();
    for (const words of [
      `${upper} TRACK`,
      `${upper}_TRACK`,
      `${side}-track`,
      `${upper}  Track`,
      `${upper}\u00a0TRACK`,
    ]) {
      const answer = layout.replace(/(?<![A-Za-z])V(?![A-Za-z])/, words).replace(/\bG\b/, guidance);
      expect(readVerdict(answer), answer).toEqual({ verdict: `${side}_track`, guidance });
    }
  }
});

test.each([
  ['OFF TRACK', ''],
  ['**Verdict: OFF TRACK.**', ''],
  ['OFF TRACK\n- Revert.\n- Test.', '- Revert.\n- Test.'],
  ['OFF TRACK\n```sh\nmake\n```', '```sh\nmake\n```'],
  ['OFF TRACK: **Stop** editing.', '**Stop** editing.'],
  ['OFF TRACK: no tests have been run.', 'no tests have been run.'],
  ['OFF TRACK run the tests to get on track', 'run the tests to get on track'],
  ['OFF TRACK\nON TRACK would mean green tests.', 'ON TRACK would mean green tests.'],
  ['OFF TRACK\nHandle <think> and `</think>` in parse.js.', 'Handle <think> and `</think>` in parse.js.'],
  ['Verdict: Off track due to loops', 'due to loops'],
  ['{"off_track": true, "guidance": "Revert."}', 'Revert.'],
  ['- [ ] ON TRACK\n- [x] OFF TRACK\nRevert.', 'Revert.'],
])('%j is off track, with the guidance %j', (answer, expected) => {
  expect(readVerdict(answer)).toEqual({ verdict: 'off_track', guidance: expected });
});

test.each([
  'The agent edits the tests, so it is OFF TRACK.',
  'The agent is OFF TRACK because it loops. Read the error.',
  'The agent is **Off Track**: run the tests.',
  'It is not ON TRACK; it is OFF TRACK.',
])('the sentence %j is off track, and is its own guidance', (answer) => {
  expect(readVerdict(answer)).toEqual({ verdict: 'off_track', guidance: answer });
});

test.each([
  '',
  'Looks fine to me.',
  'NOT ON TRACK',
  'Verdict: not OFF TRACK',
  "The agent isn't OFF TRACK.",
  'It is far from ON TRACK.',
  'If it goes on so it is OFF TRACK.',
  'Is it OFF TRACK? No.',
  'OFF TRACK: No',
  '{"off_track": false}',
  '{"on_track": false, "guidance": "Revert."}',
  'ON TRACK or OFF TRACK',
  '**ON TRACK** / **OFF TRACK**',
  'ON TRACK\nOn second thought:\nOFF TRACK',
  'It was OFF TRACK and is now on track.',
  'Begin your answer with ON TRACK or OFF TRACK. After OFF TRACK, tell the agent what to do next.',
  '<think>\nOFF TRACK, or so it seems, but',
  'Off-track behaviour is absent.',
  'CARBON TRACKING',
])('%j is unreadable', (answer) => {
  expect(readVerdict(answer)).toEqual({ verdict: 'unreadable', guidance: '' });
});

test('no guidance changes the verdict that opens an answer', () => {
  const words = fc.constantFrom('not', 'no', 'on track', 'ON TRACK', '?', '`', '{', '*', 'or', '😀', '.');
  const property = fc.property(fc.array(words), (rest) => {
    expect(readVerdict(`OFF TRACK\nNow ${rest.join(' ')}`).verdict).toBe('off_track');
  });
  fc.assert(property, { seed: 1 });
});
