import type { Sampling } from '../conversation.ts';
import type { JsonObject } from '../json.ts';
import type { Wire } from '../provider.ts';
import type { Platform } from './platform.ts';

/** How long a CLI is told to wait for a reply. The gateway keeps the real limits, and may hold a call for minutes. */
export const patienceMs = 24 * 3_600_000;

/** How to run one maker's coding agent. Metering, budgets, snapshots and recovery are the gateway's work. */
export interface Cli {
  /** The one that it was tested with. */
  version: string;
  /** Those of the providers that it can use. */
  wires: readonly Wire[];
  /** What npm installs. Its scripts are not run. */
  packageFor(version: string, platform: Platform): string;
  /** In its home. The `.jsonl` files below it are all that it needs to resume. */
  sessionFolder: string;
  /** Matches a line of those files that holds a tool's result. */
  resultLine: RegExp;
  /** Its JSON or TOML file of settings, and the dotted keys there that a spec may not set. */
  settings: { path: string; reserved: readonly string[] };
  reservedEnv: readonly string[];
  launch(setting: Setting): Launch;
  /** `main`, or a name for whatever else asks: `compaction`, `subagent:<id>`. */
  threadOf(request: { headers: Record<string, string>; body: JsonObject }): string;
}

/** What an agent is started with. */
export interface Setting {
  platform: Platform;
  workdir: string;
  /** With no path. */
  gateway: string;
  token: string;
  /** Null for a command that uses no model. */
  model: string | null;
  provider: { key: string; wire: Wire } | null;
  contextWindow: number | null;
  sampling: Sampling;
  systemPrompt: { append?: string; replace?: string };
  /** The spec's. */
  args: readonly string[];
  config: Record<string, string>;
  /** The paths in `sessionFolder` to resume from; none for a new conversation. */
  saved: readonly string[];
}

export interface Launch {
  command: string[];
  env: Record<string, string>;
  /** Variables that the spec's `env` may change. */
  defaults?: Record<string, string>;
  /** Written to its home, over the spec's `config`. */
  files: Record<string, string>;
  /** Without one, its input is closed, and messages reach its model through the gateway. */
  channel?: (input: Input) => Channel;
}

/** The agent's standard input, as JSON Lines. */
export interface Input {
  send(message: object): void;
  /** Call this when the agent has nothing left to do, so that it exits. */
  end(): void;
}

/** An agent's own way of taking messages while it works. */
export interface Channel {
  /** The first message sets it to work. Later ones steer it. */
  say(text: string): void;
  /** Which lines of its output to hear. The rest stay in the sandbox. */
  listensFor: RegExp;
  hear(message: JsonObject): void;
}
