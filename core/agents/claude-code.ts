import type { Cli } from './cli.ts';
import { type Platform, places } from './platform.ts';

const sessionId = '00000000-0000-4000-8000-000000000001';

const npmName = ({ cpu, libc }: Platform): string =>
  `@anthropic-ai/claude-code-linux-${cpu}${libc === 'musl' ? '-musl' : ''}`;

export const claudeCode: Cli = {
  version: '2.1.358',
  wires: ['anthropic'],
  packageFor: (version, platform) => `${npmName(platform)}@${version}`,
  sessionFolder: 'projects',
  resultLine: /"type":"tool_result"/,

  launch: ({ platform, gateway, token, model, systemPrompt, args, saved }) => ({
    command: [
      `${places.agent}/node_modules/${npmName(platform)}/claude`,
      ...['--disallowedTools', 'WebSearch,WebFetch', '--dangerously-skip-permissions', '--model', model ?? ''],
      ...['--print', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
      ...(systemPrompt.replace === undefined ? [] : ['--system-prompt', systemPrompt.replace]),
      ...(systemPrompt.append === undefined ? [] : ['--append-system-prompt', systemPrompt.append]),
      ...[saved.length > 0 ? '--resume' : '--session-id', sessionId],
      ...args,
    ],
    env: {
      ANTHROPIC_BASE_URL: gateway,
      ANTHROPIC_API_KEY: token,
      CLAUDE_CONFIG_DIR: places.home,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // Without it, root may not skip the permission prompts.
      IS_SANDBOX: '1',
    },
    files: {},
    channel: (input) => ({
      say: (content) => input.send({ type: 'user', message: { role: 'user', content } }),
      listensFor: /"type":"result"/,
      hear({ type }) {
        if (type === 'result') input.end();
      },
    }),
  }),

  threadOf({ headers, body }) {
    const subagent = headers['x-claude-code-agent-id'];
    if (subagent) return `subagent:${subagent}`;
    const newest = Array.isArray(body.messages) ? body.messages.at(-1) : null;
    return JSON.stringify(newest ?? '').includes('Do NOT call any tools') ? 'compaction' : 'main';
  },
};
