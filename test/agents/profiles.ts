import type { CliName } from '../../core/agents/clis.ts';
import type { Script, ScriptedReply, ScriptedRequest } from '../../infra/scripted-model.ts';
import { call } from '../support/scripts.ts';
import { serviceForFile, type TestService } from '../support/service.ts';

/** What a scripted model must know, to drive one CLI. */
export interface Profile {
  name: CliName;
  wire: string;
  shell(command: string): ScriptedReply;
}

export const pi: Profile = { name: 'pi', wire: 'chat', shell: (command) => call('bash', { command }) };

export const claudeCode: Profile = {
  name: 'claude-code',
  wire: 'anthropic',
  shell: (command) => call('Bash', { command }),
};

export const codex: Profile = {
  name: 'codex',
  wire: 'responses',
  shell: (cmd) => call('exec_command', { cmd, yield_time_ms: 30_000 }),
};

export const profiles = [pi, claudeCode, codex];

/** A CLI's first run installs it, and on Docker copies it into the engine. */
export const patientService = (env = {}): TestService => Object.assign(serviceForFile(env), { runMs: 290_000 });

export const answer = { text: 'That is all.' };

/** A scripted model on the CLI's wire, and the part of a run spec that names the two. */
export async function cast(service: TestService, { name, wire }: Profile, script: Script) {
  const model = await service.model(script, { wire, apiKey: 'dummy' });
  return { model, requests: model.requests, spec: { agent: name, model: model.name } };
}

/** All that a request shows its model. */
export const shown = ({ body }: ScriptedRequest): string => body.messages.map(({ content }) => content).join('\n');

export const timesIn = (request: ScriptedRequest, text: string): number => shown(request).split(text).length - 1;
