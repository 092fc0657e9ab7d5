import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { type CliName, clis } from '../../../core/agents/clis.ts';
import { configProblem, settingsFile } from '../../../core/agents/config.ts';

test("the spec's settings are merged over Proctor's, table by table", () => {
  const config = { 'config.toml': 'limit = 2\n[features]\ngoals = false\n' };
  const files = settingsFile(clis.codex, config, { model: 'm', limit: 1, features: { plugins: false } });

  expect(parse(files['config.toml'])).toEqual({ model: 'm', limit: 2, features: { plugins: false, goals: false } });
});

test.each<[CliName, Record<string, string>, RegExp]>([
  ['codex', { 'config.toml': 'model_provider = "mine"' }, /"model_provider" in config.toml is set by Proctor/],
  ['codex', { 'config.toml': '[model_providers.proctor]\nbase_url = "x"' }, /"model_providers.proctor" in/],
  ['codex', { 'config.toml': 'model = ' }, /config.toml cannot be read: Invalid TOML/],
  ['codex', { 'config.toml/inner': '' }, /lies below "config.toml"/],
  ['claude-code', { 'settings.json': '{"env": {"ANTHROPIC_BASE_URL": "x"}}' }, /"env.ANTHROPIC_BASE_URL" in/],
  ['claude-code', { 'projects/old.jsonl': '' }, /Proctor writes the folder "projects"/],
  ['pi', { 'settings.json': '{"sessionDir": "/tmp"}' }, /"sessionDir" in settings.json/],
  ['pi', { 'settings.json': '[]' }, /it must hold an object/],
  ['pi', { proctor: '' }, /Proctor writes the folder "proctor"/],
])('%s refuses %j', (name, config, cause) => {
  expect(configProblem(clis[name], { name, config })).toEqual(['agent.config', expect.stringMatching(cause)]);
});

test('a variable of the route is refused, and any other is taken', () => {
  const problemOf = (env: Record<string, string>) => configProblem(clis.codex, { name: 'codex', env });

  expect(problemOf({ CODEX_HOME: '/tmp' })?.[0]).toBe('agent.env.CODEX_HOME');
  expect(problemOf({ RUST_LOG: 'debug' })).toBeNull();
});

test.each(['', '\uFEFF', '\uFEFF{"theme": "dark"}\r\n'])('a settings file of %j is taken', (text) => {
  expect(configProblem(clis.pi, { name: 'pi', config: { 'settings.json': text } })).toBeNull();
});
