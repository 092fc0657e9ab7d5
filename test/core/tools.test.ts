import { expect, test } from 'vitest';
import { readToolCall, toolNamesFor } from '../../core/tools.ts';
import { definitionOf } from '../support/test-run.ts';

const offered = toolNamesFor(definitionOf({}).spec, 'main');

function read(name: string, input: Record<string, unknown>, malformed?: string): ReturnType<typeof readToolCall> {
  return readToolCall({ type: 'tool-call', id: 'call', name, input, malformed }, offered);
}

test.each([
  ['bash', { command: 'ls' }],
  ['bash', { command: 'make', timeoutSeconds: 0.5 }],
  ['read', { path: '/etc/os-release' }],
  ['write', { path: 'empty', content: '' }],
  ['write', { path: 'binary', content: 'a\0b' }],
  ['edit', { path: 'a.js', old: ' ', new: '' }],
  ['record_lesson', { text: 'Use pnpm.' }],
  ['recall_tool_output', { id: 'call-1' }],
  ['finish', { status: 'done', summary: '' }],
  ['finish', { status: 'partial', summary: 'half' }],
  ['finish', { status: 'blocked', summary: 'no compiler' }],
])('%s takes %j as it is', (name, input) => {
  expect(read(name, input)).toEqual({ name, input });
});

test('keys that a model adds are dropped, and null counts as absent', () => {
  const request = read('bash', { command: 'ls', timeoutSeconds: null, description: 'look around' });
  expect(request).toStrictEqual({ name: 'bash', input: { command: 'ls' } });
});

test.each([
  ['bash', {}, 'command'],
  ['bash', { command: ['ls'] }, 'command'],
  ['bash', { command: 'a\0b' }, 'command'],
  ['bash', { command: 'ls', timeoutSeconds: 0 }, 'timeoutSeconds'],
  ['read', { path: '' }, 'path'],
  ['read', { path: 'a\0b' }, 'path'],
  ['write', { path: 'a', content: null }, 'content'],
  ['edit', { path: 'a', old: '', new: 'b' }, 'old'],
  ['edit', { path: 'a', old: 'b' }, 'new'],
  ['record_lesson', { text: ' ' }, 'text'],
  ['finish', { status: 'success', summary: '' }, 'status'],
])('%s refuses %j, and names %s', (name, input, field) => {
  expect(read(name, input)).toEqual({ problem: expect.stringContaining(`nothing was run. ${field}: `) });
});

test.each(['Bash', '', 'constructor', '__proto__', 'submit_plan'])(
  'a call to %j is told which tools there are',
  (name) => {
    expect(read(name, { command: 'ls' })).toEqual({ problem: expect.stringMatching(/no tool named.*bash, read/) });
  },
);

test.each(['{"command": "l', ''])('the malformed arguments %j are named as such', (malformed) => {
  expect(read('bash', {}, malformed)).toEqual({ problem: expect.stringContaining('not a valid JSON object') });
});

test('a tool is offered only with its option, and the planner submits a plan instead of writing or finishing', () => {
  const { spec } = definitionOf({ lessons: false, compaction: ['tool_result_mask'] });
  expect(toolNamesFor(spec, 'subtask')).toEqual(['bash', 'read', 'write', 'edit', 'finish']);
  expect(toolNamesFor(spec, 'plan')).toEqual(['bash', 'read', 'submit_plan']);
});

test('null counts as absent inside a plan too', () => {
  const subtask = { id: 'a', goal: 'Go.', criterion: 'Gone.' };
  const call = {
    type: 'tool-call',
    id: 'call',
    name: 'submit_plan',
    input: { subtasks: [{ ...subtask, deps: null }] },
  } as const;
  expect(readToolCall(call, ['submit_plan'])).toMatchObject({ input: { subtasks: [{ ...subtask, deps: [] }] } });
});
