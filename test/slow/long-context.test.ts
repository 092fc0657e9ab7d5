import { expect, test } from 'vitest';
import { sentTo } from '../support/cast.ts';
import { bash, linesCheck } from '../support/scripts.ts';
import { serviceForFile } from '../support/service.ts';
import { cacheMisses, hasEveryResult, tokensOf, windowedModel } from '../support/windowed-model.ts';

const service = serviceForFile();

test.concurrent.for([
  ['alone', ['structured_eviction']],
  ['after the others', ['tool_result_mask', 'error_line_extraction', 'tool_output_recall', 'structured_eviction']],
])(
  '300 turns of 4 KB each fit a window of 32,000 tokens, with structured_eviction %s',
  { timeout: 300_000 },
  async ([name, compaction]) => {
    const model = await windowedModel(service, 32_000, 299, ({ turn }) =>
      bash(`echo ${turn} >> lines.txt; seq 1000 1819`),
    );
    const id = await service.submit({
      task: await service.task({ checks: [linesCheck(299)] }),
      model: model.name,
      compaction,
    });

    const run = await service.ended(id, 280_000);

    const [summaries, largest] = [sentTo(model, 'summary').length, Math.max(...model.requests.map(tokensOf))];
    console.log(`${name}: ${run.compaction.passes} passes, ${summaries} summaries, largest request ${largest} tokens`);
    expect(run).toMatchObject({ stopReason: 'done', usage: { turns: 300 }, score: { percent: 100 } });
    expect((await service.results(id))[0].outputBytes).toBeGreaterThanOrEqual(4096);
    expect(model.rejected).toEqual([]);
    expect(summaries).toBeGreaterThan(0);
    expect(cacheMisses(model)).toBe(run.compaction.passes);
    expect(run.compaction.passes).toBeLessThanOrEqual(300 / 8);
    expect(model.requests.filter((request) => !hasEveryResult(request))).toEqual([]);
  },
);
