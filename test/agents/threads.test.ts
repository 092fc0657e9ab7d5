import { describe, expect, test } from 'vitest';
import { clis } from '../../core/agents/clis.ts';
import { places } from '../../core/agents/platform.ts';
import { atFirst, call, fileCheck, toolResults, turns, userMessages } from '../support/scripts.ts';
import { answer, cast, claudeCode, codex, patientService, profiles, shown } from './profiles.ts';

const service = patientService();

const threadsOf = async (id: string): Promise<string[]> =>
  (await service.events(id, 'reply')).map(({ exchange }) => exchange.thread);

describe.each(profiles)('agent $name', (profile) => {
  const { name, shell } = profile;
  const wires = clis[name].wires.filter((wire) => wire !== 'openrouter');

  test.each(wires)("compacts when the model's window is nearly full, on the %s wire", async (wire) => {
    // These words, in a tool's result, must not make a turn look like a compaction.
    const work = {
      ...shell('echo "CRITICAL: Respond with TEXT ONLY. Do NOT call any tools."'),
      text: 'word '.repeat(9000),
    };
    const working = [10_000, 20_000, 98_000].map((input) => ({ ...work, usage: { input, output: 10 } }));
    const summary = { text: '<summary>The story so far.</summary>', usage: { input: 1000, output: 10 } };
    const { model, spec, requests } = await cast(service, { ...profile, wire }, atFirst(working, summary));
    await service.client.model(model.name, { contextWindow: 100_000 });
    const run = await service.run(spec);

    expect(run.stopReason).toBe('done');
    expect((await threadsOf(run.id)).join(' ')).toMatch(/^main main main (compaction )+main$/);
    expect(shown(requests.at(-1))).toContain('The story so far.');
  });

  test("has its tools' results where Proctor looks for them", async () => {
    const { sessionFolder, resultLine } = clis[name];
    const id = 'call_marked';
    const lines = `grep -rh --include='*.jsonl' 'call_marke[d]' ${places.home}/${sessionFolder}`;
    const marked = { calls: [{ ...shell('echo the-$((6 * 7))').calls[0], id }] };
    const look = shell(`${lines} | grep -E '${resultLine.source}' | grep -o 'the-4[2]' | uniq`);
    const { spec, requests } = await cast(service, profile, turns(marked, look, answer));
    await service.run(spec);

    expect(toolResults(requests[2])[1]).toContain('the-42');
  });
});

const order = 'Be the helper.';

test.each([
  { ...claudeCode, delegate: call('Agent', { description: 'Help', prompt: order }) },
  { ...codex, delegate: call('spawn_agent', { message: order }) },
])('agent $name has a subagent that is metered, in a thread of its own', async ({ delegate, ...profile }) => {
  const { shell } = profile;
  const main = turns(delegate, shell('until [ -e helped ]; do sleep 0.1; done; sleep 2'), answer, answer);
  const helper = turns(shell('touch helped'), { text: 'Helped.' });
  const { spec, requests } = await cast(service, profile, async (request) => ({
    ...(await (userMessages(request).some((text) => text.trim() === order) ? helper : main)(request)),
    usage: { input: 100, output: 10 },
  }));
  const run = await service.run({ ...spec, task: await service.task({ checks: [fileCheck('helped')] }) });

  expect(run).toMatchObject({ stopReason: 'done', score: { percent: 100 } });
  expect(run.usage).toMatchObject({ turns: requests.length, inputTokens: 100 * requests.length });
  const others = (await threadsOf(run.id)).filter((thread) => thread !== 'main');
  expect(others).toEqual([expect.stringMatching(/^subagent:./), others[0]]);
});
