import { dig, objectsOf, stringOf } from '../json.ts';
import { type Cli, patienceMs } from './cli.ts';
import { promptFiles } from './config.ts';
import { type Platform, places } from './platform.ts';

const sessionId = '00000000-0000-4000-8000-000000000001';

const reservedEnv = ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CONFIG_DIR'];
const timeouts = ['API_TIMEOUT_MS', 'CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS', 'CLAUDE_STREAM_IDLE_TIMEOUT_MS'];

const npmName = ({ cpu, libc }: Platform): string =>
  `@anthropic-ai/claude-code-linux-${cpu}${libc === 'musl' ? '-musl' : ''}`;

export const claudeCode: Cli = {
  version: '2.1.358',
  wires: ['anthropic'],
  packageFor: (version, platform) => `${npmName(platform)}@${version}`,
  sessionFolder: 'projects',
  resultLine: /"type":"tool_result"/,
  settings: { path: 'settings.json', reserved: ['apiKeyHelper', ...reservedEnv.map((name) => `env.${name}`)] },
  reservedEnv,

  launch({ platform, gateway, token, model, contextWindow, sampling, systemPrompt, args, saved }) {
    const options = { replace: '--system-prompt-file', append: '--append-system-prompt-file' };
    const prompts = promptFiles(systemPrompt, options);
    return {
      command: [
        `${places.agent}/node_modules/${npmName(platform)}/claude`,
        ...['--disallowedTools', 'WebSearch,WebFetch', '--dangerously-skip-permissions', '--model', model ?? ''],
        ...['--print', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
        ...[saved.length > 0 ? '--resume' : '--session-id', sessionId],
        ...prompts.args,
        ...args,
      ],
      env: { ANTHROPIC_BASE_URL: gateway, ANTHROPIC_API_KEY: token, CLAUDE_CONFIG_DIR: places.home },
      defaults: {
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        // Without it, root may not skip the permission prompts.
        IS_SANDBOX: '1',
        ...Object.fromEntries(timeouts.map((name) => [name, String(patienceMs)])),
        ...(contextWindow && {
          // The first is for a model that it does not know, and the second for one that it does.
          CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(contextWindow),
          CLAUDE_CODE_AUTO_COMPACT_WINDOW: String(contextWindow),
        }),
        ...(sampling.maxOutputTokens && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(sampling.maxOutputTokens) }),
      },
      files: prompts.files,
      channel: (input) => ({
        say(content) {
          // The mark stops it from taking the text for a command or a file, and also from adding its own reminders.
          const verbatim = /^\s*[/!@]/.test(content) && { client_composed: true };
          input.send({ type: 'user', message: { role: 'user', content }, ...verbatim });
        },
        listensFor: /"type":"result"/,
        hear({ type }) {
          if (type === 'result') input.end();
        },
      }),
    };
  },

  threadOf({ headers, body }) {
    const subagent = headers['x-claude-code-agent-id'];
    if (subagent) return `subagent:${subagent}`;
    // It keeps its tools when it asks for a summary, so only its words tell.
    const { content } = objectsOf(body.messages).findLast(({ role }) => role === 'user') ?? {};
    const lastWords = stringOf(Array.isArray(content) ? dig(content.at(-1), 'text') : content);
    return lastWords.startsWith('CRITICAL: Respond with TEXT ONLY.') ? 'compaction' : 'main';
  },
};
