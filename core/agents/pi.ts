import type { Wire } from '../provider.ts';
import type { Cli } from './cli.ts';
import { places, runtimeCommand } from './platform.ts';

const npmName = '@earendil-works/pi-coding-agent';

const apis: Partial<Record<Wire, string>> = {
  chat: 'openai-completions',
  openrouter: 'openai-completions',
  responses: 'openai-responses',
  anthropic: 'anthropic-messages',
};

export const pi: Cli = {
  version: '1.10.0',
  wires: Object.keys(apis) as Wire[],
  packageFor: (version) => `${npmName}@${version}`,
  sessionFolder: 'sessions',
  resultLine: /"role":"toolResult"/,

  launch({ platform, gateway, token, model, wire, contextWindow, systemPrompt, args, saved }) {
    const provider = {
      baseUrl: wire === 'anthropic' ? gateway : `${gateway}/v1`,
      api: wire && apis[wire],
      apiKey: token,
      models: [{ id: model, contextWindow: contextWindow ?? undefined }],
    };
    return {
      command: [
        ...runtimeCommand(platform, `${places.agent}/node_modules/${npmName}/dist/bundle/cli.js`),
        ...['--mode', 'rpc', '--provider', 'proctor', '--model', model ?? ''],
        ...(systemPrompt.replace === undefined ? [] : ['--system-prompt', systemPrompt.replace]),
        ...(systemPrompt.append === undefined ? [] : ['--append-system-prompt', systemPrompt.append]),
        ...(saved.length > 0 ? ['--continue'] : []),
        ...args,
      ],
      env: { PI_CODING_AGENT_DIR: places.home, PI_OFFLINE: '1' },
      files: { 'models.json': JSON.stringify({ providers: { proctor: provider } }) },
      channel: (input) => ({
        say: (message) => input.send({ type: 'prompt', message, streamingBehavior: 'steer' }),
        listensFor: /"type":"agent_settled"|"success":false/,
        hear({ type, success }) {
          if (type === 'agent_settled' || success === false) input.end();
        },
      }),
    };
  },

  threadOf: ({ body }) => (Array.isArray(body.tools) ? 'main' : 'compaction'),
};
