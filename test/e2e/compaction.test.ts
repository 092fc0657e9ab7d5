import { describe, expect, test } from 'vitest';
import { sentTo } from '../support/cast.ts';
import { bash, call, toolResults, turns, userMessages } from '../support/scripts.ts';
import { serviceForFile, until } from '../support/service.ts';
import { cacheMisses, hasEveryResult, windowedModel } from '../support/windowed-model.ts';

const service = serviceForFile();

/** About 4 KB, with an error in the middle. */
const noisy = ({ turn }) =>
  bash(`echo start-${turn}; seq 1000 1400; echo "Error: fault-${turn}"; seq 2000 2400; echo end-${turn}`);
const recallOf = (stub: string) => call('recall_tool_output', JSON.parse(/\{"id":.*\}/.exec(stub)[0]));

describe.concurrent('compaction', () => {
  test('by default turns old outputs into stubs, rarely and deeply, and a stub can be fetched again', async () => {
    const answer = (request) => (request.turn === 20 ? recallOf(toolResults(request)[0]) : noisy(request));
    const model = await windowedModel(service, 16_000, 20, answer);

    const run = await service.run({ model: model.name });

    const results = toolResults(sentTo(model, 'main').at(-1));
    const [original] = await service.results(run.id);
    expect(results[0]).toMatch(/^\[\d+ characters of old output removed\]\n.*recall_tool_output/);
    expect(results.at(-1)).toBe(original.text);
    expect(original.text).toMatch(/^start-1\n.*end-1\n$/s);
    const passes = await service.events(run.id, 'compacted');
    expect(passes.length).toBeGreaterThan(0);
    expect(passes.length).toBeLessThanOrEqual(3);
    expect(cacheMisses(model)).toBe(passes.length);
    for (const { tokensBefore, tokensAfter } of passes) expect(tokensAfter).toBeLessThan(tokensBefore / 2);
    expect(run).toMatchObject({ stopReason: 'done', compaction: { passes: passes.length }, usage: { turns: 21 } });
    expect(run.compaction.freedTokens).toBe(passes.reduce((sum, { strategies }) => sum + strategies[0].freedTokens, 0));
    const replies = await service.events(run.id, 'reply');
    expect(replies.map(({ contextTokens }) => contextTokens)).toEqual(replies.map(({ usage }) => usage.inputTokens));
    expect(replies[0].tokensPerSecond).toBeCloseTo(20 / replies[0].seconds, 0);
  });

  test("keeps a long output's head, tail and the error lines between, and the original", async () => {
    const long = bash('echo first; seq 100000; echo "main.c:7: error: buried"; seq 100000; echo last; exit 2');
    const model = await service.model(turns(long, (request) => recallOf(toolResults(request)[0])));

    await service.run({ model: model.name });

    const [extract, recalled] = toolResults(model.requests[2]);
    expect(extract).toMatch(
      /^first\n1\n.*omitted\]\nmain.c:7: error: buried\n\[\d+ characters omitted.*\nlast\n\[exit code 2\]/s,
    );
    expect(extract.length).toBeLessThanOrEqual(10_000);
    expect(recalled).toMatch(/^first\n.*\n3000\n.*bytes omitted.*\nlast\n\[exit code 2\]$/s);
  });

  test('applies its strategies in the order given, and only as many as it needs', async () => {
    const model = await windowedModel(service, 24_000, 15, noisy);

    const run = await service.run({ model: model.name, compaction: ['error_line_extraction', 'tool_result_mask'] });

    const last = sentTo(model, 'main').at(-1);
    expect(toolResults(last)[0]).toMatch(/^start-1\n.*omitted\]\nError: fault-1\n.*end-1\n$/s);
    expect(toolResults(last)[0].length).toBeLessThan(1300);
    expect(JSON.stringify(last.body)).not.toContain('recall_tool_output');
    expect(await service.events(run.id, 'compacted')).toMatchObject([
      { strategies: [{ name: 'error_line_extraction' }] },
    ]);
  });

  test("with structured_eviction replaces old turns by a model's summary, and keeps the operator's words", async () => {
    let id: string;
    const answer = async (request) => {
      if (request.turn === 1)
        await service.client.control(await until(() => id), 'intervene', { message: 'Mind the gap.' });
      return noisy(request);
    };
    const model = await windowedModel(service, 12_000, 14, answer);
    id = await service.submit({ model: model.name, compaction: ['structured_eviction'], judge: false });

    const run = await service.ended(id);

    const summaries = sentTo(model, 'summary');
    const last = sentTo(model, 'main').at(-1);
    expect(summaries.length).toBeGreaterThan(1);
    expect(summaries[0].body.messages[0].content).toContain('Done, Files changed');
    expect(userMessages(summaries[0])[0]).toMatch(/Do the work\..*turn 1 called bash.*turn 1 result\] start-1/s);
    expect(userMessages(summaries[1])[0]).toMatch(/^(?!.*start-1\n).*Done: summary 1\./s);
    expect(userMessages(last)).toEqual([
      'Do the work.',
      expect.stringContaining(`summary ${summaries.length}.`),
      'Mind the gap.',
    ]);
    expect(toolResults(last).at(-1)).toContain('end-14');
    expect(toolResults(last).length).toBeLessThan(7);
    expect(model.requests.filter((request) => !hasEveryResult(request))).toEqual([]);
    expect(model.rejected).toEqual([]);
    expect(run.usage.byRole.summary).toMatchObject({ calls: summaries.length, outputTokens: 20 * summaries.length });
    expect(run.compaction.seconds).toBeGreaterThanOrEqual(run.usage.byRole.summary.workingSeconds);
    expect(new Set((await service.results(id)).map((result) => result.id)).size).toBe(15);
  });

  test('can be turned off, and the session then stops when its window is full', async () => {
    const model = await windowedModel(service, 12_000, 14, noisy);
    const run = await service.run({ model: model.name, compaction: [] });
    expect(run).toMatchObject({ stopReason: 'context', compaction: { passes: 0, freedTokens: 0 } });
    expect(cacheMisses(model)).toBe(0);
  });
});
