import type { Launch, Setting } from './cli.ts';
import { places } from './platform.ts';
import type { CommandAgent } from './spec.ts';

/** Any program that the shell can start. It finds all that it needs in its environment. */
export function launchCommand({ command, folder }: CommandAgent, instruction: string, setting: Setting): Launch {
  const { gateway, token, model } = setting;
  const ofModel = model && {
    PROCTOR_MODEL: model,
    OPENAI_BASE_URL: `${gateway}/v1`,
    OPENAI_API_KEY: token,
    ANTHROPIC_BASE_URL: gateway,
    ANTHROPIC_API_KEY: token,
  };
  return {
    command: ['sh', '-c', 'exec "$(command -v bash || echo sh)" -c "$0"', command],
    env: {
      PROCTOR_INSTRUCTION_FILE: `${places.home}/instruction.md`,
      ...(folder && { PROCTOR_AGENT_FOLDER: places.agent }),
      ...ofModel,
    },
    files: { 'instruction.md': instruction },
  };
}
