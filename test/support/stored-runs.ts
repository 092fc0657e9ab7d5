import { attemptsAmong } from '../../core/comparison/attempts.ts';
import { conditionsOf } from '../../core/comparison/conditions.ts';
import { summaryOf } from '../../core/comparison/run-summary.ts';
import { defineRegrade } from '../../core/define-run.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { sandboxChoiceOf } from '../../core/run.ts';
import { initialStatus } from '../../core/run-status.ts';
import { recordFor, score } from '../../core/score.ts';
import { definitionOf, taskWith } from './test-run.ts';

const declared = [
  { id: 'works', weight: 3, category: 'functional' },
  { id: 'tidy', weight: 1, category: 'style' },
];
const statuses = { P: 'PASS', F: 'FAIL', I: 'INFRA' };
let made = 0;

export const taskNamed = (name: string, fields = {}) => taskWith({ name, digest: hashOf([name, fields]), ...fields });

/** `marks` has a letter for each check: `works` weighs 3 and is functional, and `tidy` weighs 1. */
function graded(marks: string) {
  const checks = declared.map((check, at) => recordFor(check, statuses[marks[at]], 'the engine was down'));
  return { ...initialStatus, outcome: marks === 'II' ? 'errored' : 'finished', checks, score: score(checks) };
}

/** A run that has ended, as it is stored. */
export function ended(marks: string, { task = taskNamed('ledger'), spec = {}, status = {}, definition = {} } = {}) {
  const identity = { id: `run-${++made}`, createdAt: new Date(made).toISOString() };
  return {
    definition: { ...definitionOf(spec, task), ...identity, ...definition },
    status: { ...graded(marks), stop: { reason: 'done', detail: '' }, ...status },
  };
}

export function regraded({ definition, status }, marks: string, task = { ...definition.task }) {
  const identity = { id: `run-${++made}`, salt: 'salt', proctorVersion: '1', now: new Date(made) };
  return {
    definition: defineRegrade(definition, task, sandboxChoiceOf(definition, status), identity),
    status: graded(marks),
  };
}

export const cutShort = { outcome: 'errored', stop: null, error: { source: 'provider', message: 'bad gateway' } };
export const forked = { parent: { id: 'run-0', kind: 'fork', turn: 1 } };

export const several = (marks: string, options = {}) => marks.split(' ').map((one) => ended(one, options));

export function summarised(stored) {
  const runs = stored.map(({ definition, status }) => summaryOf(definition, status, conditionsOf(definition, status)));
  return { runs, attemptOf: attemptsAmong(runs) };
}
