import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { AgentFolders } from '../../cli/agent-folders.ts';
import { readExperimentFile } from '../../cli/experiments/experiment-file.ts';
import { specFrom } from '../../cli/spec-options.ts';
import { InputError } from '../../core/errors.ts';
import type { RunSpec } from '../../core/run-spec.ts';

const folder = mkdtempSync(join(tmpdir(), 'proctor-spec-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const set = (...assignments: string[]): Promise<RunSpec> => specFrom({ set: assignments }, 'ledger');
const read = (name: string, content: string | Buffer): Promise<RunSpec> =>
  specFrom({ spec: file(name, content) }, 'ledger');

test('flags override the file, and --set overrides both, one field at a time', async () => {
  const spec = file('spec.yaml', 'task: old\nmodel: a/file\nagent: nothing\nbudget: { turns: 1, usd: 5 }');
  const options = {
    spec,
    agent: 'reference',
    model: 'a/flag',
    set: ['budget.turns=2', 'budget.turns=3', 'model=a/set'],
  };
  const merged = { task: 'new', agent: 'reference', model: 'a/set', budget: { turns: 3, usd: 5 } };
  expect(await specFrom(options, 'new')).toMatchObject(merged);
  expect(await specFrom({ spec })).toMatchObject({ task: 'old', agent: 'nothing', model: 'a/file' });
});

describe('--set', () => {
  test.each([
    ['sampling.temperature=0', { sampling: { temperature: 0 } }],
    ['sampling.reasoningEffort=none', { sampling: { reasoningEffort: 'none' } }],
    ['budget={"usd": 0.5}', { budget: { usd: 0.5 } }],
    ['task=2048', { task: '2048' }],
    ['model=3.10', { model: '3.10' }],
    ['systemPrompt.append="a=b"\nc', { systemPrompt: { append: '"a=b"\nc' } }],
    ['systemPrompt.replace=', { systemPrompt: { replace: '' } }],
    ['files.docs/v1.2.json={"a": 1}', { files: { 'docs/v1.2.json': '{"a": 1}' } }],
    ['files..env=true', { files: { '.env': 'true' } }],
  ])('reads %j', async (assignment, expected) => {
    expect(await set(assignment)).toMatchObject(expected);
  });

  test.each([
    ['budget.turns', 'write it as KEY=VALUE'],
    ['=5', 'write it as KEY=VALUE'],
    ['budget.turn=5', '--set: "budget" has an unknown key "turn"; did you mean "turns"?'],
    ['budget.usd=1,5', '"budget.usd" must be a number, not text'],
    ['budget.usd=', '"budget.usd" must be a number, not text'],
    ['seed.x=1', '"seed" must be a number, not an object'],
    ['constructor.prototype.seed=1', 'unknown key "constructor"'],
  ])('refuses %j', async (assignment, cause) => {
    await expect(set(assignment)).rejects.toThrow(cause);
  });
});

describe('the agent', () => {
  mkdirSync(join(folder, 'mine'));
  file('mine/agent.sh', 'true');
  const digest = async () => (await new AgentFolders().add(join(folder, 'mine'))).digest;

  test.each([
    [{ command: 'true' }, { command: 'true' }],
    [
      { agent: '{"command": "true"}', set: ['agent.env.DEPTH=3'] },
      { command: 'true', env: { DEPTH: '3' } },
    ],
    [{ set: ['agent.command=true'] }, { command: 'true' }],
    [{ set: ['agent={"name": "pi"}', 'agent.args=["-v"]'] }, { name: 'pi', args: ['-v'] }],
    [
      { agent: 'pi', set: ['agent.config.settings.json={}'] },
      { name: 'pi', config: { 'settings.json': '{}' } },
    ],
  ])('is read from %j', async (options, expected) => {
    expect((await specFrom(options, 'ledger')).agent).toEqual(expected);
  });

  test.each([
    [{ agent: '{command: true}' }, 'the agent is not JSON'],
    [{ agent: 'pi', agentFolder: 'mine' }, 'add --command'],
    [{ command: 'true', agentFolder: 'absent' }, 'absent: cannot be read: no such file'],
    [{ command: 'true', agentFolder: join(folder, 'mine/agent.sh') }, 'give a folder that holds it'],
    [{ command: 'true', agentFolder: '' }, 'must be the digest of an uploaded folder'],
  ])('is refused as %j', async (options, cause) => {
    await expect(specFrom(options, 'ledger')).rejects.toThrow(cause);
  });

  test("has a file's folder relative to that file, and a flag's relative to the shell", async () => {
    const spec = file('agent.yaml', 'agent: { command: old, folder: mine }');
    const expected = { command: 'new', folder: await digest() };
    expect((await specFrom({ spec, command: 'new' }, 'ledger')).agent).toEqual(expected);
    const set = ['agent.command=new', `agent.folder=${relative('.', join(folder, 'mine'))}`];
    expect((await specFrom({ spec, set }, 'ledger')).agent).toEqual(expected);
  });

  test.each([
    'defaults: { agent: &a { command: x, folder: mine } }\narms: { a: null, b: { agent: *a } }',
    'template: agent_ab\nagents: [nothing, { command: x, folder: ./mine/ }]',
  ])('has its folder frozen wherever an experiment names it', async (arms) => {
    const { spec, agentFolders } = await readExperimentFile(file('experiment.yaml', `tasks: [t]\n${arms}`));
    expect(agentFolders.digests).toEqual([await digest()]);
    expect(JSON.stringify(spec)).not.toContain('mine');
  });
});

describe('--spec', () => {
  const expected = { budget: { turns: 5 }, files: { 'é.md': 'a\nb\n' } };
  const json = JSON.stringify(expected, null, '\t');
  const yaml = '# A note\nbudget:\n  turns: 5\nfiles:\n  é.md: |\n    a\n    b\n';
  const fromWindows = (text: string): string => `\ufeff${text.replaceAll('\n', '\r\n')}`;

  test.each([
    ['tabs.json', json],
    ['compact.json', JSON.stringify(expected)],
    ['windows.json', fromWindows(json)],
    ['plain.yaml', yaml],
    ['windows.yml', fromWindows(yaml)],
    ['no-extension', json],
  ])('reads %s', async (name, content) => {
    expect(await read(name, content)).toMatchObject(expected);
  });

  test('keeps the names of files that look like numbers or null', async () => {
    const { files } = await read('names.yaml', 'files: { 1.10: a, 007: b, null: c }');
    expect(files).toEqual({ '1.10': 'a', '007': 'b', null: 'c' });
  });

  test.each([
    ['empty.yaml', '', 'a run spec is an object'],
    ['list.json', '[]', 'a run spec is an object'],
    ['cut-off.json', '{"budget": {"turns": 5', 'cannot be read'],
    ['twice.json', '{"seed": 1,\n"seed": 2}', 'line 2'],
    ['two-documents.yaml', 'seed: 1\n---\nseed: 2', 'cannot be read'],
    ['latin-1.yaml', Buffer.from('systemPrompt: { append: café }', 'latin1'), 'utf-8'],
    ['tag.yaml', 'systemPrompt:\n  append: !include prompt.md', '!include at line 2'],
    ['comment.json', '{"files": {\n// notes\n"a.md": "text"}}', '// notes'],
    ['misspelt.yaml', 'buget: {}', 'did you mean "budget"?'],
  ])('refuses %s by name', async (name, content, cause) => {
    const error = await read(name, content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(`${name}: `);
    expect(error.message).toContain(cause);
  });

  test('a missing file is bad input', async () => {
    await expect(specFrom({ spec: join(folder, 'absent.json') })).rejects.toThrow(InputError);
  });
});
