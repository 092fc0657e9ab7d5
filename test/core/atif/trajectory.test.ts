import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { trajectorySchema } from '../../../core/atif/schema.ts';
import { trajectoryOf } from '../../../core/atif/trajectory.ts';
import { forkLog } from '../../../core/fork.ts';
import { transcriptOf } from '../../../core/transcript.ts';
import { bash, finish, metering, TestRun } from '../../support/test-run.ts';

const exported = (run) => trajectorySchema.parse(trajectoryOf(run));
const origins = ({ steps }) => steps.map(({ source, extra }) => extra?.origin ?? source);
const view = { trimmedThrough: 0, maskedThrough: 1, droppedThrough: 0, summary: null };
const pass = { type: 'compacted', session: 'main', strategies: [], tokensBefore: 9, tokensAfter: 4, seconds: 1 };

describe('one conversation', () => {
  test('a turn is one step, with its reasoning, calls, results and cost', () => {
    const parts = [
      { type: 'reasoning', text: 'Hm.', opaque: { anthropic: { signature: 'secret' } } },
      { type: 'text', text: 'Building.' },
      { type: 'tool-call', id: 'a', ...bash },
      { type: 'tool-call', id: 'b', name: 'bash', input: {}, malformed: '{"comm' },
    ];
    const usage = { inputTokens: 90, cachedTokens: 60, cacheWriteTokens: 5, outputTokens: 10 };
    const trajectory = exported(new TestRun().wave().reply('main', [], { parts, usage }).results('main'));

    expect(trajectory.agent).toMatchObject({ name: 'proctor/reference', version: '1', model_name: 'test/a' });
    expect(trajectory.agent.tool_definitions[0]).toMatchObject({ type: 'function', function: { name: 'bash' } });
    expect(trajectory.steps).toMatchObject([
      { step_id: 1, source: 'system', message: 'Work.' },
      { step_id: 2, source: 'user', message: 'Do it.' },
      {
        step_id: 3,
        source: 'agent',
        message: 'Building.',
        reasoning_content: 'Hm.',
        tool_calls: [
          { tool_call_id: 'a', function_name: 'bash', arguments: { command: 'make' } },
          { tool_call_id: 'b', arguments: {}, extra: { malformed_arguments: '{"comm' } },
        ],
        observation: {
          results: [
            { source_call_id: 'a', content: 'ok', extra: { is_error: false } },
            { source_call_id: 'b', extra: { is_error: true } },
          ],
        },
        metrics: { prompt_tokens: 90, cached_tokens: 60, completion_tokens: 10, cost_usd: 0.01 },
      },
    ]);
    expect(JSON.stringify(trajectory)).not.toContain('secret');
  });

  test('the steps say what the model was sent, in order, and the totals are those of the run', () => {
    const moves = {
      call: (run) => run.turn('main'),
      chat: (run) => run.turn('main', []).turn('main'),
      onTrack: (run) => run.turn('main').judge('main', 'ON TRACK'),
      offTrack: (run) => run.turn('main').judge('main', 'OFF TRACK\nRead the tests.'),
      steer: (run) => run.intervene(`Try ${run.events.length}.`).turn('main'),
      steerMidTurn: (run) => run.reply('main').intervene('Wait.').results('main').turn('main'),
    };
    const property = fc.property(fc.array(fc.constantFrom(...Object.values(moves))), (chosen) => {
      const run = chosen.reduce((sofar, move) => move(sofar), new TestRun().wave());
      const { steps, final_metrics } = exported(run);

      const sent = transcriptOf(run.session('main'), run.definition).filter(({ role }) => role !== 'tool');
      const seen = steps.filter(({ extra }) => extra?.origin !== 'checkpoint');
      expect(seen.map(({ source, message }) => [source, message])).toEqual(
        sent.map(({ role, text }) => (role === 'assistant' ? ['agent', ''] : [role, text])),
      );
      const { inputTokens, usd } = run.status.usage;
      expect(final_metrics).toMatchObject({ total_prompt_tokens: inputTokens, total_cost_usd: usd });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("a checkpoint refers to the judge's own trajectory, or says why there is none", () => {
    const run = new TestRun({ judge: { model: 'test/b' } }).wave().turn('main').judge('main', 'OFF TRACK\nRead.');
    const { seq: _, at: __, ...checkpoint } = run.events.find(({ type }) => type === 'checkpoint');
    run.turn('main').append({ ...checkpoint, turn: 2, verdict: 'failed', answer: 'down', call: null, injected: null });
    const trajectory = exported(run);

    expect(origins(trajectory)).toEqual(['system', 'task', 'agent', 'checkpoint', 'judge', 'agent', 'checkpoint']);
    const trajectory_id = 'run/main/checkpoint-1';
    expect(trajectory.steps[3].observation.results).toEqual([{ subagent_trajectory_ref: [{ trajectory_id }] }]);
    expect(trajectory.subagent_trajectories).toMatchObject([{ trajectory_id, agent: { model_name: 'test/b' } }]);
    expect(trajectory.steps[6].extra).toEqual({ origin: 'checkpoint', verdict: 'failed', error: 'down' });
  });

  test('a rescue goes on in the same trajectory', () => {
    const run = new TestRun({ rescue: true }).wave().turn('main').end('main', 'turns').rescue('main');
    const trajectory = exported(run.turn('rescue-main', [finish]));

    expect(origins(trajectory)).toEqual(['system', 'task', 'agent', 'rescue', 'agent']);
    expect(trajectory.steps[4]).toMatchObject({ extra: { session: 'rescue-main', turn: 2 }, observation: {} });
  });

  test('compaction is marked, keeps the originals, and counts its summary', () => {
    const run = new TestRun().wave().turn('main', [bash], { output: 'long output' });
    run.append({ ...pass, turn: 2, view, call: null }).turn('main');
    run.append({ ...pass, turn: 3, view: { ...view, droppedThrough: 1, summary: 'So far.' }, call: metering });
    const { steps, final_metrics } = exported(run);

    expect(steps[2].observation.results[0].content).toBe('long output');
    expect(steps[3].extra.context_management).toEqual({ type: 'pruning', boundary: 'truncate' });
    expect(steps[5].extra.context_management.type).toBe('compaction');
    expect(steps[5].observation.results).toEqual([
      { content: 'So far.', subagent_trajectory_ref: [{ trajectory_id: 'run/main/summary-3' }] },
    ]);
    expect(final_metrics.total_prompt_tokens).toBe(270);
  });

  test('unknown usage is left out, of its step and of the totals', () => {
    const run = new TestRun().wave().turn('main').reply('main', [bash], { usage: null, usd: null });
    const { steps, final_metrics } = exported(run);

    expect(steps[3].metrics).toEqual({ extra: { seconds: 2 } });
    expect(steps[3].observation).toBeUndefined();
    expect(final_metrics).toEqual({ total_steps: 4 });
  });

  test("a script's turn is no inference", () => {
    const { agent, steps } = exported(new TestRun({ agent: 'solution', model: undefined }).wave().turn('main'));

    expect(agent).toEqual({ name: 'proctor/solution', version: '1' });
    expect(steps.at(-1).llm_call_count).toBe(0);
    expect(steps.at(-1).metrics).toBeUndefined();
  });

  test('a run that has not begun still has a step', () => {
    expect(exported(new TestRun()).steps).toMatchObject([{ source: 'user', message: 'Do it.' }]);
  });

  test('half surrogates are replaced, and text that only looks like one is not', () => {
    const input = { '\ud800': 'a\udc00 😀 \\ud800 \\\ud800' };
    const { steps } = exported(new TestRun().wave().reply('main', [{ name: 'bash', input }]));

    expect(steps[2].tool_calls[0].arguments).toEqual({ '\ufffd': 'a\ufffd 😀 \\ud800 \\\ufffd' });
  });
});

test('interleaved sessions are subagents, each with its own turns', () => {
  const run = TestRun.planned({ a: [], b: [] }).wave();
  run.reply('subtask-a').turn('subtask-b', [bash], { output: 'of b' }).results('subtask-a', { output: 'of a' });
  run.append({ type: 'merged', wave: 1, snapshot: 'both', conflicts: [] });
  const trajectory = exported(run);

  expect(origins(trajectory)).toEqual(['task', 'plan', 'session', 'session', 'merge']);
  expect(
    trajectory.subagent_trajectories.map(({ trajectory_id, steps }) => [
      trajectory_id,
      steps.flatMap(({ observation }) => observation?.results[0].content ?? []),
    ]),
  ).toEqual([
    ['run/subtask-a', ['of a']],
    ['run/subtask-b', ['of b']],
  ]);
  expect(trajectory.final_metrics.total_cost_usd).toBe(0.02);
});

describe("another run's steps are copied context, and cost nothing", () => {
  const parent = new TestRun().wave().turn('main').judge('main', 'ON TRACK').turn('main').turn('main');
  const copied = ({ steps }) => steps.map((step) => step.is_copied_context ?? false);

  test('in a fork', () => {
    const fork = { parent: 'parent', turn: 2, message: 'Again.', changesModel: false, now: new Date(0) };
    const trajectory = exported(new TestRun().load(forkLog(parent.log, fork)).turn('main'));

    expect(origins(trajectory)).toEqual(['system', 'task', 'agent', 'checkpoint', 'agent', 'operator', 'agent']);
    expect(copied(trajectory)).toEqual([true, true, true, true, true, false, false]);
    expect(trajectory.final_metrics.total_cost_usd).toBe(0.01);
  });

  test('in a regrade', () => {
    const regrade = new TestRun().append({ type: 'regrading', snapshots: { first: 'a', last: 'b' }, others: [] });
    const trajectory = exported({ ...regrade, events: [...parent.events, ...regrade.events] });

    expect(copied(trajectory)).toEqual(Array(6).fill(true));
    expect(trajectory.final_metrics.total_cost_usd).toBe(0);
  });
});
