import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { briefOf, cast, plans, sentTo } from '../support/cast.ts';
import { backends } from '../support/home.ts';
import { killAndRestart, killMoments } from '../support/kill-test.ts';
import { bash, call, finish, userMessages } from '../support/scripts.ts';
import { TestService, until } from '../support/service.ts';

const kills = 12;
const ids = ['a', 'b', 'c'];

/** Each turn appends its number to the subtask's file, and records a lesson. Nothing is trimmed, so turns count on. */
const work = (request) => {
  const id = /Your subtask: (\w)/.exec(userMessages(request)[0])[1];
  const turn = 1 + request.body.messages.filter(({ role }) => role === 'assistant').length;
  if (turn > 10) return finish();
  const lesson = call('record_lesson', { text: `Lesson ${id}${turn}` });
  return {
    calls: [...bash(`sleep 0.1; echo ${turn} >> ${id}.txt; echo ${id} > clash; sleep 0.1`).calls, ...lesson.calls],
  };
};

const judge = (request) => {
  const [prompt] = userMessages(request);
  return { text: `OFF TRACK: Guidance ${/Goal of (\w)/.exec(prompt)[1]}${prompt.match(/(?<=\[turn )\d+/g).at(-1)}` };
};

test.each(backends)(
  'a parallel run on $name, with judge and rescue, survives SIGKILLs and doubles nothing',
  { timeout: 400_000 },
  async ({ name, env }) => {
    const service = await TestService.start(env);
    onTestFinished(() => service.dispose());
    const script = cast({
      planner: plans({ a: [], b: [], c: ['a', 'b'] }),
      a: work,
      b: work,
      c: work,
      rescue: work,
      judge,
    });
    const model = await service.model((request) => sleep(120).then(() => script(request)));
    const checks = ids.map((id) => ({ id, kind: 'command', run: `test "$(cat ${id}.txt)" = "$(seq 10)"` }));
    const spec = { harness: 'parallel', budget: { turns: 29 }, judge: { every: 3 }, rescue: { keepTurns: 99 } };
    const id = await service.submit({
      task: await service.task({ checks, smoke: 'sleep 0.3' }),
      model: model.name,
      ...spec,
    });
    await service.event(id, 'planned');

    const [messages, recoveries] = [[], []];
    for (const moment of killMoments(3, kills)) {
      await sleep(moment.afterMs * 2);
      // The kill comes as soon as Temporal has the signal, which is often before the run has recorded it.
      messages.push(`Message ${messages.length}`);
      await service
        .temporal()
        .workflow.getHandle(id)
        .signal('intervene', { message: messages.at(-1), subtask: 'integration' });
      recoveries.push(await killAndRestart(service, id, moment));
    }
    await until(async () => (await service.events(id, 'intervention')).length === kills);
    const run = await service.ended(id, 120_000);

    console.log(
      `${name}: ${model.requests.length} requests for ${run.usage.calls} calls; resumed after ${recoveries.join(', ')} ms`,
    );
    expect(run).toMatchObject({
      stopReason: 'done',
      score: { percent: 100 },
      assisted: ['judge', 'operator', 'rescue'],
    });
    expect(run.sessions.map((session) => `${session.id} ${session.spent.turns}`).sort()).toEqual(
      [
        'plan 1',
        'subtask-a 7',
        'rescue-subtask-a 4',
        'subtask-b 7',
        'rescue-subtask-b 4',
        'fix-1 1',
        'subtask-c 6',
        'rescue-subtask-c 5',
        'integration 1',
      ].sort(),
    );
    const judged = { a: [3, 4, 5, 6, 10], b: [3, 4, 5, 6, 10], c: [3, 4, 5, 9, 10] };
    const guidance = (subtask: string) => judged[subtask].map((turn) => `Guidance ${subtask}${turn}`);
    const checkpoints = await service.events(id, 'checkpoint');
    expect(checkpoints.map(({ answer }) => answer.slice('OFF TRACK: '.length)).sort()).toEqual(
      ids.flatMap(guidance).sort(),
    );
    for (const subtask of ids) {
      const last = sentTo(model, 'rescue').findLast((request) =>
        userMessages(request)[0].includes(`subtask: ${subtask}`),
      );
      expect(userMessages(last).flatMap((text) => text.match(/^Guidance \w+/gm) ?? [])).toEqual(guidance(subtask));
    }
    const lessons = ids.flatMap((subtask) => [
      ...Array.from({ length: 10 }, (_, index) => `Lesson ${subtask}${index + 1}`),
      ...guidance(subtask),
      `The session for ${subtask}`,
    ]);
    expect(
      briefOf(model, 'integration')
        .match(/(?<=^- )(The session for|\w+) \w+/gm)
        .sort(),
    ).toEqual(lessons.sort());
    expect(userMessages(sentTo(model, 'integration').at(-1)).slice(1)).toEqual(messages);
    // A kill loses at most the one call that each session of a wave has in flight.
    expect(model.requests.length).toBeLessThanOrEqual(run.usage.calls + 2 * kills);
    expect(Math.max(...recoveries)).toBeLessThan(10_000);
    expect((await service.sandboxes(id)).names).toEqual([]);
  },
);
