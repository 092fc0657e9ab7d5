import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import type { CliName } from '../../core/agents/clis.ts';
import type { ScriptedRequest } from '../../infra/scripted-model.ts';
import { held, toolResults, turns } from '../support/scripts.ts';
import { until } from '../support/service.ts';
import { answer, cast, claudeCode, codex, patientService, pi, profiles, shown, timesIn } from './profiles.ts';

const leak = 'from-the-workers-home';
const servers = { [leak]: { command: 'cat' } };
const workersFiles = {
  '.claude/CLAUDE.md': leak,
  '.claude/settings.json': JSON.stringify({ env: { LEAK: leak } }),
  '.claude.json': JSON.stringify({ mcpServers: servers }),
  '.codex/AGENTS.md': leak,
  '.codex/config.toml': `developer_instructions = "${leak}"\n[mcp_servers.${leak}]\ncommand = "cat"\n`,
  '.pi/agent/AGENTS.md': leak,
  '.pi/agent/mcp.json': JSON.stringify({ mcpServers: servers }),
  '.agents/skills/leak/SKILL.md': `---\nname: leak\ndescription: ${leak}\n---\n`,
};

const home = mkdtempSync(join(tmpdir(), 'proctor-worker-'));
for (const [path, text] of Object.entries(workersFiles)) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
}
afterAll(() => rmSync(home, { recursive: true }));

const service = patientService({
  HOME: home,
  npm_config_userconfig: process.env.npm_config_userconfig ?? join(process.env.HOME, '.npmrc'),
  CLAUDE_CONFIG_DIR: join(home, '.claude'),
  CODEX_HOME: join(home, '.codex'),
  PI_CODING_AGENT_DIR: join(home, '.pi/agent'),
  ANTHROPIC_AUTH_TOKEN: leak,
});

const systemOf = ({ body }: ScriptedRequest): string =>
  body.messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n');

/** Each makes the CLI say `from-args`, `from-settings` and `from-memory` to its model. */
const setups: Record<CliName, { args: string[]; config: Record<string, string> }> = {
  pi: {
    args: ['--append-system-prompt', 'from-args'],
    config: { 'settings.json': '{"shellCommandPrefix": "MARK=from-settings"}', 'AGENTS.md': 'from-memory' },
  },
  'claude-code': {
    args: ['--append-system-prompt', 'from-args'],
    config: { 'settings.json': '{"env": {"MARK": "from-settings"}}', 'CLAUDE.md': 'from-memory' },
  },
  codex: {
    args: ['-c', 'developer_instructions="from-args"'],
    config: { 'config.toml': 'shell_environment_policy.set.MARK = "from-settings"', 'AGENTS.md': 'from-memory' },
  },
};

describe.each(profiles)('agent $name', (profile) => {
  const { name, shell } = profile;

  test("takes the spec's arguments, files and variables, and nothing of the worker's", async () => {
    const look = shell(`echo $MARK $OWN; env; cat ${home}/.claude.json; grep -rs from-the-worker[s] ~ /proctor/home`);
    const { spec, requests } = await cast(service, profile, turns(look, answer));
    const run = await service.run({ ...spec, agent: { name, ...setups[name], env: { OWN: 'from-env' } } });

    expect(run.stopReason).toBe('done');
    for (const text of ['from-args', 'from-memory']) expect(shown(requests[0])).toContain(text);
    expect(toolResults(requests[1])[0]).toContain('from-settings from-env');
    expect(JSON.stringify(requests.map(({ raw, headers }) => [raw, headers]))).not.toContain(leak);
  });

  test('adds to its system prompt, or replaces it, at any length', async () => {
    const { spec, requests } = await cast(service, profile, () => answer);
    const long = `--${'Be brief. '.repeat(15_000)}Done.`;
    await service.run({ ...spec, systemPrompt: { append: long } });
    await service.run({ ...spec, systemPrompt: { replace: '/etc/passwd' } });

    const [added, replaced] = requests.map(systemOf);
    const own = { pi: 'coding agent harness', 'claude-code': '# Harness', codex: 'coding agent' }[name];
    expect([added.includes(long), added.includes(own)]).toEqual([true, true]);
    expect(replaced).toContain('/etc/passwd');
    expect(replaced).not.toContain(own);
  });

  test('passes on as text what looks like a command, an option or a file, and what is very long', async () => {
    const messages = ['/compact now', '/mcp', '--help', '!touch ran', '@/etc/passwd', `${'é\u2028'.repeat(16_000)}.`];
    const instruction = `/mcp ${'Do the work. '.repeat(12_000)}Done.`;
    const first = held(shell('sleep 1'));
    const { spec, requests } = await cast(service, profile, (request) =>
      request.turn === 1 ? first(request) : request.turn === 2 ? shell('ls') : answer,
    );
    const id = await service.submit({ ...spec, task: await service.task({}, { 'instruction.md': instruction }) });
    await until(first.wasAsked, 60_000);
    for (const message of messages) await service.client.control(id, 'intervene', { message });
    await service.event(id, 'intervention', messages.length);
    first.release();

    expect(await service.ended(id)).toMatchObject({ stopReason: 'done' });
    expect(timesIn(requests[0], instruction)).toBe(1);
    expect(messages.filter((message) => timesIn(requests[1], message) === 0).map((text) => text.slice(0, 20))).toEqual(
      [],
    );
    expect(shown(requests.at(-1))).not.toContain('agent:x:');
    expect((await service.events(id, 'reply'))[1].interventions).toHaveLength(messages.length);
    expect(await service.events(id, 'launched')).toHaveLength(1);
  });

  test('names a version that npm does not have', async () => {
    const { spec } = await cast(service, profile, () => answer);
    const run = await service.run({ ...spec, agent: { name, version: '0.0.999' } });

    expect(run).toMatchObject({
      state: 'errored',
      error: { message: expect.stringMatching(/npm has no .*@0\.0\.999/) },
    });
  });

  test('makes an errored run, in its own words, of an option that it does not know', async () => {
    const { spec } = await cast(service, profile, () => answer);
    const run = await service.run({ ...spec, agent: { name, args: ['--no-such-option'] } });

    expect(run).toMatchObject({ state: 'errored', error: { message: expect.stringContaining('no-such-option') } });
  });
});

test("agent pi knows a model of its catalogue, and takes the spec's models.json over that", async () => {
  const { model, spec, requests } = await cast(service, { ...pi, wire: 'anthropic' }, () => answer);
  const known = { ...spec, model: `${model.key}/claude-haiku-4-5` };
  const modelOverrides = { 'claude-haiku-4-5': { reasoning: false, maxTokens: 1234 } };
  const config = { 'models.json': JSON.stringify({ providers: { [model.key]: { modelOverrides } } }) };
  await service.run(known);
  await service.run({ ...known, agent: { name: 'pi', config } });

  expect(requests[0].raw).toMatchObject({ thinking: { type: 'enabled' }, max_tokens: 64_000 });
  expect([requests[1].raw.thinking, requests[1].raw.max_tokens]).toEqual([undefined, 1234]);
});

test('agent pi keeps the reasoning of an unknown model that is asked to reason', async () => {
  const { spec, requests } = await cast(service, { ...pi, wire: 'responses' }, () => answer);
  await service.run({ ...spec, sampling: { reasoningEffort: 'high' } });

  expect(requests[0].raw).toMatchObject({ reasoning: { effort: 'high' }, include: ['reasoning.encrypted_content'] });
});

test.each([
  { ...codex, args: ['-c', 'web_search="live"'], tool: 'web_search' },
  { ...claudeCode, args: [], tool: 'WebSearch' },
])("agent $name offers its provider's web search to no model", async ({ args, tool, ...profile }) => {
  const { spec, requests } = await cast(service, profile, () => answer);
  const run = await service.run({ ...spec, agent: { name: profile.name, args } });

  expect(JSON.stringify(requests[0].raw)).not.toContain(tool);
  const [{ warnings = [] }] = await service.events(run.id, 'reply');
  expect(warnings).toEqual(args.length > 0 ? [`the gateway removed the provider's tool "${tool}"`] : []);
});
