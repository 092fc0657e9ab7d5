import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { clis } from '../../core/agents/clis.ts';
import { backends, fixture } from '../support/home.ts';
import { atFirst, held, linesCheck, toolResults, turns } from '../support/scripts.ts';
import { until } from '../support/service.ts';
import { answer, cast, patientService, profiles, shown, timesIn } from './profiles.ts';

const solution = readFileSync(`${fixture('ledger')}/solution/solve.sh`, 'base64');
const usage = { input: 1000, cached: 600, output: 50 };

describe.each(backends)('on $name', ({ env }) => {
  const service = patientService(env);

  describe.each(profiles)('agent $name', (profile) => {
    const { name, shell } = profile;
    const append = (line: number) => shell(`echo ${line} >> lines.txt`);

    test.each(clis[name].wires)('solves a bundled task on the %s wire, and is metered truly', async (wire) => {
      const replies = [shell('cat ledger.js /proc/net/route'), shell(`echo ${solution} | base64 -d | bash`), answer];
      const script = turns(...replies.map((reply) => ({ ...reply, reasoning: 'Thinking.', usage })));
      const { spec, requests } = await cast(service, { ...profile, wire }, script);
      const run = await service.run({ ...spec, task: await service.upload(fixture('ledger')) });

      expect(run).toMatchObject({ state: 'finished', stopReason: 'done', score: { percent: 100 } });
      expect(run.usage).toMatchObject({ turns: 3, inputTokens: 3000, cachedTokens: 1800, outputTokens: 150 });
      expect(requests).toHaveLength(3);
      // The table of routes has only its heading.
      expect(toolResults(requests[1])).toEqual([expect.stringMatching(/Math\.round.*IRTT\s*(<system-rem.*)?$/s)]);
      expect(JSON.stringify(requests[0].raw.tools)).not.toMatch(/"(web_search\w*|WebSearch|WebFetch)"/);
      expect(await service.events(run.id, 'exited')).toMatchObject([{ exitCode: 0 }]);
      const replied = await service.events(run.id, 'reply');
      expect(replied.map(({ exchange }) => exchange.thread)).toEqual(['main', 'main', 'main']);
      expect(replied.flatMap(({ warnings = [] }) => warnings)).toEqual([]);
    });

    test("reads an operator's message and the judge's guidance, each once", async () => {
      const judge = await service.model(atFirst([{ text: 'OFF TRACK Write the next line.' }], { text: 'ON TRACK' }));
      const first = held(shell('sleep 1'));
      const { spec, requests } = await cast(service, profile, turns(first, shell('sleep 1'), shell('sleep 1'), answer));
      const id = await service.submit({ ...spec, judge: { every: 2, model: judge.name } });
      await until(first.wasAsked);
      await service.client.control(id, 'intervene', { message: 'Mind the gap.' });
      const { seq } = await service.event(id, 'intervention');
      first.release();

      expect(await service.ended(id)).toMatchObject({ stopReason: 'done', assisted: ['judge', 'operator'] });
      expect(requests.map((request) => timesIn(request, 'Mind the gap.'))).toEqual([0, 1, 1, 1]);
      expect(requests.map((request) => timesIn(request, 'Write the next line.'))).toEqual([0, 0, 0, 1]);
      const replied = await service.events(id, 'reply');
      expect(replied.map(({ interventions }) => interventions)).toEqual([[], [seq], [], []]);
      expect(replied.map(({ exchange }) => exchange.guidance)).toEqual([[], [], [], [2]]);
      expect(await service.events(id, 'launched')).toHaveLength(1);
    });

    test('gives up at once when its tokens are spent, and its work is graded', async () => {
      const { spec, requests } = await cast(service, profile, ({ turn }) => ({ ...append(turn), usage }));
      const task = await service.task({ checks: [linesCheck(3)] });
      const run = await service.run({ ...spec, task, budget: { tokens: 3000 } });

      expect(run).toMatchObject({ stopReason: 'tokens', score: { percent: 100 }, usage: { inputTokens: 3000 } });
      expect(requests).toHaveLength(3);
      // One that had to be stopped would not have printed its own last line.
      expect(await service.events(run.id, 'exited')).toMatchObject([
        { exitCode: expect.toBeOneOf([0, 1]), output: expect.stringMatching(/agent_settled|Run budget exhausted/) },
      ]);
    });

    test('resumes from its session file and last snapshot after the service is killed', async () => {
      const { spec, requests } = await cast(
        service,
        profile,
        atFirst(
          [shell('echo 1 >> lines.txt; echo first-result'), shell('echo 2 >> lines.txt; sleep 4'), append(3)],
          answer,
        ),
      );
      const task = await service.task({ checks: [linesCheck(3)] });
      const id = await service.submit({ ...spec, task });
      await service.event(id, 'reply', 2);
      await service.kill();
      await service.start();

      expect(await service.ended(id)).toMatchObject({
        stopReason: 'done',
        score: { percent: 100 },
        usage: { turns: 4 },
        relaunches: { resumed: 1, restarted: 0 },
      });
      expect(requests).toHaveLength(4);
      expect(timesIn(requests[2], 'Do the work.')).toBe(1);
      expect(toolResults(requests[2])).toEqual([expect.stringContaining('first-result'), expect.any(String)]);
      expect(shown(requests[2])).toContain('You were interrupted.');
    });
  });
});
