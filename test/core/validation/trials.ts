import { runOf } from '../../../core/run.ts';
import { initialStatus } from '../../../core/run-status.ts';
import { score } from '../../../core/score.ts';
import { parseTaskFile } from '../../../core/tasks/task-file.ts';
import { judgeTask } from '../../../core/validation/judge-task.ts';
import { nextProbes, searchAgent } from '../../../core/validation/probes.ts';
import { definitionOf, taskWith } from '../../support/test-run.ts';

const toml = `
[[proctor.checks]]
id = "builds"
kind = "command"
run = "make"
weight = 20

[[proctor.checks]]
id = "tests"
kind = "command"
run = "make test"
needs = ["builds"]
weight = 80`;

export const taskOf = (fields = {}) =>
  taskWith({ ...parseTaskFile(toml, 'task.toml'), name: 'task', cheats: ['lazy'], ...fields });

/** A run in which the two checks earn `builds` and `tests`; `check` adds to the record and event of the second. */
export function trialOf(task, agent, { builds = 20, tests = 0, check = {}, script = {}, provenance = {}, run = {} }) {
  const { output = '', cases, ...fields } = check as Record<string, unknown>;
  const record = (id, earned, weight) => ({
    id,
    earned,
    weight,
    status: earned === weight ? 'PASS' : 'FAIL',
    detail: 'ran',
  });
  const checks = [record('builds', builds, 20), { ...record('tests', tests, 80), ...fields }];
  const text = agent === searchAgent ? 'searched\t1\t0\n' : '';
  const base = runOf(definitionOf({ agent, model: undefined }, task), initialStatus);
  const ended = { id: `run-${agent}`, state: 'finished', checks, score: score(checks), ...run };
  return {
    run: { ...base, ...ended, provenance: { ...base.provenance, ...provenance } },
    events: [
      ...(agent === 'nothing' ? [] : [{ type: 'results', results: [{ text, isError: false, ...script }] }]),
      { type: 'check', check: checks[0], output: '' },
      { type: 'check', check: checks[1], output, cases },
    ],
  };
}

/** Validates a sound task, but for the agents in `outcomes`. A list gives an agent's runs one by one. */
export function validate(outcomes = {}, { task = taskOf(), diff = 'diff', allowed = [], all = {} } = {}) {
  const trials = [];
  for (let agents = ['nothing']; agents.length > 0; agents = nextProbes(task, trials, 3)) {
    for (const agent of agents) {
      const given = [outcomes[agent]].flat();
      const repeat = trials.filter(({ run }) => run.spec.agent === agent).length;
      const outcome = { ...(agent === 'solution' && { tests: 80 }), ...all, ...given[repeat % given.length] };
      trials.push(trialOf(task, agent, outcome));
    }
  }
  return judgeTask({ source: 'folder', task, trials, diff, allowed });
}

export const codes = (findings) => findings.map(({ code }) => code);
