import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Compaction, compactionOf, summaryRequest } from '../../../core/compaction/compact.ts';
import { estimateTokens } from '../../../core/compaction/size.ts';
import { type Strategy, strategySchema } from '../../../core/compaction/view.ts';
import { type Message, toolCallsOf } from '../../../core/conversation.ts';
import { eventsOfType } from '../../../core/events.ts';
import { narrate, transcriptOf } from '../../../core/transcript.ts';
import { bash, TestRun } from '../../support/test-run.ts';

const window = 32_000;
const filler = 'compiling a module\n'.repeat(107);
const output = `${filler}Error: the needle\n${filler}`;

const request = (run: TestRun): Message[] => transcriptOf(run.session('main'), run.definition);
const outputsOf = (run: TestRun): string[] =>
  request(run).flatMap((message) => (message.role === 'tool' ? message.results.map(({ text }) => text) : []));

function compact(run: TestRun, summary = 'The summary.'): Compaction | null {
  const session = run.session('main');
  const pass = compactionOf(session, run.definition) && compactionOf(session, run.definition, summary);
  if (pass)
    run.append({ type: 'compacted', session: 'main', turn: session.turns.length + 1, ...pass, seconds: 0, call: null });
  return pass;
}

/** Takes turns of 4 KB until the first pass. */
function compacted(compaction: Strategy[], run = new TestRun({ compaction }).wave()): TestRun {
  for (let turn = 0; turn < 40 && !compact(run); turn += 1) run.turn('main', [bash], { output });
  return run;
}

test('in any order, no call is without its result, and between passes a request only grows at its end', () => {
  const step = fc.record({
    calls: fc.nat(3),
    size: fc.nat(12_000),
    aside: fc.constantFrom('', '', 'judge', 'before', 'during'),
  });
  const steps = fc.array(step, { minLength: 20, maxLength: 30 });
  let passes = 0;
  const property = fc.property(fc.shuffledSubarray(strategySchema.options), steps, (compaction, all) => {
    const run = new TestRun({ compaction }).wave();
    let sent: string[] = [];
    for (const { calls, size, aside } of all) {
      if (aside === 'before') run.intervene('Before.');
      const pass = compact(run);
      const messages = request(run);
      const texts = messages.map((message) => JSON.stringify(message));
      if (pass) passes += 1;
      else expect(sent.every((text, index) => text === texts[index])).toBe(true);
      sent = texts;
      const asked = messages.map((each) =>
        each.role === 'assistant'
          ? toolCallsOf(each.parts)
              .map(({ id }) => id)
              .join()
          : '',
      );
      const answered = messages.map((each) => (each.role === 'tool' ? each.results.map(({ id }) => id).join() : ''));
      expect([...answered, '']).toEqual(['', ...asked]);

      run.reply('main', Array(calls).fill(bash));
      if (aside === 'during') run.intervene('During.');
      run.results('main', { output: 'x'.repeat(size) });
      if (aside === 'judge') run.judge('main', 'OFF TRACK: Think.');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
  expect(passes).toBeGreaterThan(10);
});

test.each<[Strategy[]]>([[['structured_eviction']], [strategySchema.options]])(
  'with %j, 300 turns of 4 KB stay in the window by passes that are rare and deep',
  (compaction) => {
    const run = new TestRun({ compaction }).wave();
    for (let turn = 0; turn < 300; turn += 1) {
      compact(run, 'An endless summary. '.repeat(5000));
      run.turn('main', [bash], { output });
    }
    const passes = eventsOfType(run.events, 'compacted');
    expect(Math.max(...eventsOfType(run.events, 'reply').map(({ contextTokens }) => contextTokens))).toBeLessThan(
      window,
    );
    expect(passes.length).toBeLessThanOrEqual(30);
    for (const { tokensBefore, tokensAfter, strategies } of passes) {
      expect(tokensAfter).toBeLessThan(tokensBefore * 0.6);
      expect(strategies.reduce((sum, { freedTokens }) => sum + freedTokens, 0)).toBe(tokensBefore - tokensAfter);
    }
  },
);

test('the first strategy of the order does the work, the newest output stays whole, and the log keeps them all', () => {
  const masked = compacted(['tool_result_mask', 'error_line_extraction']);
  const trimmed = compacted(['error_line_extraction', 'structured_eviction']);
  expect(outputsOf(masked)[0]).toBe(`[${output.length} characters of old output removed]`);
  expect(outputsOf(compacted(['error_line_extraction']))[0]).toContain('Error: the needle');
  expect(eventsOfType(trimmed.events, 'compacted')[0]?.strategies[0]?.name).toBe('error_line_extraction');
  const evicted = compacted(['structured_eviction', 'tool_result_mask']);
  expect(new Set(outputsOf(evicted))).toEqual(new Set([output]));
  expect(evicted.told('main')).toEqual([expect.stringContaining('The summary.')]);
  for (const run of [masked, trimmed, evicted]) {
    expect(outputsOf(run).at(-1)).toBe(output);
    expect(run.session('main').turns[0]?.outcome?.results[0]?.text).toBe(output);
  }
});

test('with tool_output_recall a stub says how to fetch it again', () => {
  expect(outputsOf(compacted(['tool_result_mask', 'tool_output_recall']))[0]).toMatch(/recall_tool_output.*"call-1-0"/);
});

test.each<[Strategy[]]>([[[]], [['tool_output_recall']]])('%j never makes a pass', (compaction) => {
  expect(compacted(compaction).status.compaction.passes).toBe(0);
});

test("an operator's message outlasts the eviction of its turn", () => {
  const run = new TestRun({ compaction: ['structured_eviction'] }).wave().intervene('Use tabs.');
  expect(compacted([], run).told('main')).toEqual([expect.stringContaining('The summary.'), 'Use tabs.']);
});

test("the provider's count starts a pass where the rule of thumb would not", () => {
  const run = new TestRun().wave();
  for (let turn = 0; turn < 12; turn += 1) run.turn('main', [bash], { output });
  expect(compact(run)).toBeNull();
  expect(compact(run.reply('main', [bash], { contextTokens: 30_000 }).results('main'))?.tokensBefore).toBeGreaterThan(
    30_000,
  );
});

test('a request for a summary fits the window, and has the earlier summary and only the turns since', () => {
  const run = compacted(['structured_eviction']);
  for (let turn = 0; turn < 60; turn += 1) run.turn('main', [bash], { output });
  const session = run.session('main');
  const pass = compactionOf(session, run.definition);
  const messages = pass ? summaryRequest(session, run.definition, pass) : [];
  const turns = [...JSON.stringify(messages).matchAll(/\[turn (\d+) result/g)].map(([, turn]) => Number(turn));
  expect(estimateTokens(messages)).toBeLessThan(window * 0.75);
  expect(JSON.stringify(messages)).toContain('The summary.');
  expect([turns[0], turns.at(-1)]).toEqual([session.view.droppedThrough + 1, pass?.view.droppedThrough]);
});

test('a judge or summariser reads the outputs and not their stubs, within its room', () => {
  const session = compacted(['tool_result_mask']).session('main');
  expect(narrate(session, 1, 1, 10_000)).toContain(output);
  expect(narrate(session, 1, 20, 5000).length).toBeLessThanOrEqual(5000);
});
