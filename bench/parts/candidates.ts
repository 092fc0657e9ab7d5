import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { checkersOn, type RunScript } from '../../activities/oracle/induction/checkers.ts';
import { readTemplate } from '../../activities/tasks/templates.ts';
import type { Client } from '../../api/client.ts';
import { storeFolder } from '../../cli/induction-tasks.ts';
import { generateTasks } from '../../core/induction/generate.ts';
import type { InductionTask } from '../../core/induction/induction-task.ts';
import { judgeCandidates } from '../../core/induction/judge-candidates.ts';
import { inductionFolder } from '../../core/induction/task-folders.ts';
import type { Part } from '../part.ts';
import { median } from '../samples.ts';
import { withFolder, withModel, withService } from '../service.ts';

const samples = 64;
/** A right candidate takes 19 processes, and a wrong one takes one. */
const rightOneIn = 4;

export const candidates: Part = {
  name: 'candidates',
  about: 'candidates checked a second, against the same processes with no sandbox',
  async measure({ runs = 3 }) {
    const [task] = generateTasks({ seed: 1, count: 5, depth: 2 }).flatMap((each) => ('task' in each ? each.task : []));
    if (!task) throw new Error('the generator made no task');
    const codes = Array.from({ length: samples }, (_, at) =>
      at % rightOneIn === 0 ? `${task.solution}` : `def solve(*given):\n    return [${at}]\n`,
    );
    const [sandboxed, plain]: [number[], number[]] = [[], []];
    await withService(async (client) => {
      while (plain.length < runs) {
        sandboxed.push(samples / (await secondsInSandbox(client, task, codes)));
        plain.push(samples / (await withFolder((folder) => secondsOnHost(folder, task, codes))));
      }
    });
    return [
      { name: 'candidates checked a second, median', value: median(sandboxed), unit: '/s' },
      { name: 'by plain Python with no sandbox, median', value: median(plain), unit: '/s' },
      { name: 'plain / sandboxed', value: median(plain) / median(sandboxed), unit: '×', atMost: 2 },
    ];
  },
};

/** From the start of grading to the stored verdict, which takes in making the grading sandbox. */
function secondsInSandbox(client: Client, task: InductionTask, codes: readonly string[]): Promise<number> {
  const left = [...codes];
  const script = (): { text?: string } => ({ text: left.shift() });
  return withModel(client, script, async (model) => {
    const digest = await storeFolder(client, inductionFolder(task));
    const { id } = await client.submit({ task: digest, agent: 'sample', samples, model });
    let [start, end] = [Number.NaN, Number.NaN];
    for await (const event of client.stream(id)) {
      if (event.type === 'phase' && event.phase === 'oracle') start = Date.parse(event.at);
      if (event.type !== 'check') continue;
      requireAllJudged(event.candidates ?? []);
      end = Date.parse(event.at);
    }
    if (!(end > start)) throw new Error(`run ${id} was not graded`);
    return (end - start) / 1000;
  });
}

/** The checkers' scripts on this machine's own Python, with no container, service or database. */
async function secondsOnHost(folder: string, task: InductionTask, codes: readonly string[]): Promise<number> {
  for (const file of await readTemplate('checkers'))
    if (file.kind === 'file') await writeFile(join(folder, file.path), file.content);
  const run: RunScript = async ({ script, request }) => {
    const running = promisify(execFile)('python3', ['-I', '-S', join(folder, script)]);
    running.child.stdin?.end(request);
    return (await running).stdout;
  };
  const numbered = codes.map((code, at) => ({ path: `${at}`, code }));
  const start = performance.now();
  requireAllJudged(await judgeCandidates(numbered, task, checkersOn(run, { exampleSeconds: 1, splitSeconds: 5 })));
  return (performance.now() - start) / 1000;
}

function requireAllJudged(judged: readonly { isSolved: boolean }[]): void {
  const solved = judged.filter(({ isSolved }) => isSolved).length;
  if (judged.length !== samples || solved !== samples / rightOneIn)
    throw new Error(
      `${solved} of ${judged.length} candidates passed, and ${samples / rightOneIn} of ${samples} should`,
    );
}
