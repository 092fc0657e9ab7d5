import { textIn } from '../gateway/content.ts';
import { dig } from '../json.ts';
import type { Wire } from '../provider.ts';
import { paragraphs } from '../text.ts';
import { type Cli, patienceMs, type Setting } from './cli.ts';
import { ownFile, promptFiles, settingsFile } from './config.ts';
import { places, runtimeCommand } from './platform.ts';

const npmName = '@earendil-works/pi-coding-agent';

/** For each wire, Pi's name for it and the provider whose catalogue to try. */
const apis: Partial<Record<Wire, { api: string; maker: string }>> = {
  chat: { api: 'openai-completions', maker: 'openai' },
  openrouter: { api: 'openai-completions', maker: 'openrouter' },
  responses: { api: 'openai-responses', maker: 'openai' },
  anthropic: { api: 'anthropic-messages', maker: 'anthropic' },
};

export const pi: Cli = {
  version: '1.10.0',
  wires: Object.keys(apis) as Wire[],
  packageFor: (version) => `${npmName}@${version}`,
  sessionFolder: 'sessions',
  resultLine: /"role":"toolResult"/,
  settings: { path: 'settings.json', reserved: ['sessionDir', 'httpProxy', 'cacheWarming'] },
  reservedEnv: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],

  launch(setting) {
    const { platform, provider, model, sampling, systemPrompt, args, config, saved } = setting;
    const effort = sampling.reasoningEffort;
    const route = ownFile('route.js');
    // The option makes Pi skip the file.
    const append = systemPrompt.append && paragraphs(config['APPEND_SYSTEM.md'], systemPrompt.append);
    const options = { replace: '--system-prompt', append: '--append-system-prompt' };
    const prompts = promptFiles({ ...systemPrompt, append }, options);
    // A call that only keeps a cache warm would be taken for a turn.
    const settings = { cacheWarming: 'off', steeringMode: 'all', httpIdleTimeoutMs: patienceMs };
    let hasBegun = false;
    return {
      command: [
        ...runtimeCommand(platform, `${places.agent}/node_modules/${npmName}/dist/bundle/cli.js`),
        ...['--mode', 'rpc', '--extension', route.inSandbox, '--provider', provider?.key ?? '', '--model', model ?? ''],
        ...(effort ? ['--thinking', effort === 'none' ? 'off' : effort] : []),
        ...(saved.length > 0 ? ['--continue'] : []),
        ...prompts.args,
        ...args,
      ],
      env: { PI_CODING_AGENT_DIR: places.home, PI_CODING_AGENT_SESSION_DIR: `${places.home}/${pi.sessionFolder}` },
      defaults: { PI_OFFLINE: '1' },
      files: { [route.path]: routeExtension(setting), ...prompts.files, ...settingsFile(pi, config, settings) },
      channel: (input) => ({
        say(text) {
          // With a slash in front it would be a command.
          input.send({ type: hasBegun ? 'steer' : 'prompt', message: text.replace(/^\//, ' /') });
          hasBegun = true;
        },
        listensFor: /^\{"type":"agent_settled"|^\{"type":"response","command":"prompt"/,
        hear({ type, success }) {
          if (type === 'agent_settled' || success === false) input.end();
        },
      }),
    };
  },

  threadOf({ body }) {
    const system = body.system ?? body.instructions ?? dig(body.messages ?? body.input, 0, 'content');
    return textIn(system).startsWith('You are a context summarization assistant.') ? 'compaction' : 'main';
  },
};

/**
 * Points the provider at the gateway. In `models.json` that would lose what Pi's catalogue knows of the model: that it
 * reasons, takes images or has quirks. The spec's own `models.json` is thus left whole, and its overrides apply.
 */
function routeExtension({ gateway, token, provider, model, contextWindow, sampling }: Setting): string {
  const { api, maker } = (provider && apis[provider.wire]) ?? {};
  const baseUrl = provider?.wire === 'anthropic' ? gateway : `${gateway}/v1`;
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const unknown = { name: model, reasoning: false, input: ['text'], cost, contextWindow: 128_000, maxTokens: 16_384 };
  const reasoning = (sampling.reasoningEffort ?? 'none') !== 'none' || undefined;
  const pinned = { id: model, api, baseUrl, reasoning, maxTokens: sampling.maxOutputTokens };
  const facts = {
    key: provider?.key,
    maker,
    token,
    unknown,
    pinned: { ...pinned, ...(contextWindow && { contextWindow }) },
  };
  return `import { getBuiltinModel } from '@earendil-works/pi-ai/providers/all';
const { key, maker, token, unknown, pinned } = ${JSON.stringify(facts)};
const { id, api, baseUrl } = pinned;
const known = getBuiltinModel(key, id) ?? getBuiltinModel(maker, id);
const model = { ...unknown, ...known, compat: known?.api === api ? known.compat : undefined, ...pinned };
export default (pi) => pi.registerProvider(key, { api, baseUrl, apiKey: token, models: [model] });
`;
}
