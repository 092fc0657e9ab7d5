import { dig, parseJson, stringOf } from '../json.ts';
import { type Channel, type Cli, type Input, patienceMs, type Setting } from './cli.ts';
import { settingsFile } from './config.ts';
import { places } from './platform.ts';

export const codex: Cli = {
  version: '0.177.3',
  wires: ['responses'],
  packageFor: (version, { cpu }) => `@openai/codex@${version}-linux-${cpu}`,
  sessionFolder: 'sessions',
  resultLine: /"type":"\w+_output"/,
  settings: { path: 'config.toml', reserved: ['model', 'model_provider', 'model_providers.proctor', 'web_search'] },
  reservedEnv: ['CODEX_HOME', 'PROCTOR_GATEWAY_TOKEN'],

  launch(setting) {
    const { platform, gateway, token, model, contextWindow, args, config } = setting;
    const target = `${platform.cpu === 'x64' ? 'x86_64' : 'aarch64'}-unknown-linux-musl`;
    const settings = {
      model,
      model_context_window: contextWindow ?? undefined,
      model_provider: 'proctor',
      model_providers: {
        proctor: {
          name: 'proctor',
          base_url: `${gateway}/v1`,
          env_key: 'PROCTOR_GATEWAY_TOKEN',
          wire_api: 'responses',
          stream_idle_timeout_ms: patienceMs,
        },
      },
      web_search: 'disabled',
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      features: { plugins: false },
    };
    return {
      command: [`${places.agent}/node_modules/@openai/codex/vendor/${target}/bin/codex`, 'app-server', ...args],
      env: { CODEX_HOME: places.home, PROCTOR_GATEWAY_TOKEN: token },
      files: settingsFile(codex, config, settings),
      channel: (input) => appServer(input, setting),
    };
  },

  threadOf({ headers }) {
    const metadata = parseJson(headers['x-codex-turn-metadata'] ?? '');
    if (dig(metadata, 'parent_thread_id')) return `subagent:${stringOf(dig(metadata, 'thread_id'))}`;
    return dig(metadata, 'request_kind') === 'compaction' ? 'compaction' : 'main';
  },
};

/** A thread is opened, one turn is started in it, and later messages steer that turn. */
function appServer({ send, end }: Input, { workdir, systemPrompt, saved }: Setting): Channel {
  // The oldest file is the main thread's, and the rest are its subagents'.
  const resumed = saved.toSorted()[0]?.match(/([0-9a-f-]{36})\.jsonl$/)?.[1];
  const unsent: string[] = [];
  let [threadId, turnId] = ['', ''];
  const take = (): object[] => unsent.splice(0).map((text) => ({ type: 'text', text }));
  const steer = (): void => {
    if (turnId && unsent.length > 0)
      send({ id: 'steer', method: 'turn/steer', params: { threadId, expectedTurnId: turnId, input: take() } });
  };

  send({ id: 'initialize', method: 'initialize', params: { clientInfo: { name: 'proctor', version: '1' } } });
  return {
    say(text) {
      unsent.push(text);
      steer();
    },
    listensFor: /^\{"(id|error)":|"turn\/completed"/,
    hear({ id, result, error, method, params }) {
      if ((error && id !== 'steer') || (method === 'turn/completed' && dig(params, 'threadId') === threadId)) end();
      else if (id === 'initialize') {
        send({ method: 'initialized' });
        const access = { cwd: workdir, approvalPolicy: 'never', sandbox: 'danger-full-access' };
        const prompts = { baseInstructions: systemPrompt.replace, developerInstructions: systemPrompt.append };
        const params = { threadId: resumed, ...access, ...prompts };
        send({ id: 'thread', method: resumed ? 'thread/resume' : 'thread/start', params });
      } else if (id === 'thread') {
        threadId = stringOf(dig(result, 'thread', 'id'));
        send({ id: 'turn', method: 'turn/start', params: { threadId, input: take() } });
      } else if (id === 'turn') {
        turnId = stringOf(dig(result, 'turn', 'id'));
        steer();
      }
    },
  };
}
