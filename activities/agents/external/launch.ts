import { randomBytes } from 'node:crypto';
import type { Channel, Launch, Setting } from '../../../core/agents/cli.ts';
import { launchCommand } from '../../../core/agents/command.ts';
import { type NextLaunch, openingMessage } from '../../../core/agents/launches.ts';
import { type Platform, places } from '../../../core/agents/platform.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { isObject, parseJson } from '../../../core/json.ts';
import { paragraphs } from '../../../core/text.ts';
import { entriesOf } from '../../../core/text-files.ts';
import { Gateway } from '../../gateway/gateway.ts';
import type { Relay } from '../../gateway/relay.ts';
import { gatewayServer } from '../../gateway/serve.ts';
import type { OpenSandbox } from '../../open-sandbox.ts';
import { Mailbox } from './mailbox.ts';
import { loadSessionFiles } from './session-files.ts';
import type { Stint } from './stint.ts';
import { TurnKeeper } from './turn-keeper.ts';

/** Where an agent is launched. */
export interface Stage {
  open: OpenSandbox;
  platform: Platform;
  relay: Relay;
  url: string;
}

export interface Launched {
  keeper: TurnKeeper;
  mailbox: Mailbox;
  gateway: Gateway;
}

/** Starts the agent in an empty home, with a token that no other launch has and a gateway that knows no other. */
export async function launch(stint: Stint, stage: Stage, next: NextLaunch): Promise<Launched> {
  const { run, id, agent, cli, session } = stint;
  const { open, relay } = stage;
  const { provenance, prompts } = run.definition;
  const saved =
    next.from === 'session' && session.saved ? await loadSessionFiles(await run.snapshots(), session.saved) : [];
  const setting = await settingOf(stint, stage, saved);
  const program = 'command' in agent ? launchCommand(agent, session.instruction, setting) : cli?.launch(setting);
  if (!program) throw new Error('the agent has no program');

  await open.held.root.empty(places.home);
  await open.sandbox.upload(places.home, [
    ...entriesOf({ ...setting.config, ...program.files }),
    ...saved.map((entry) => ({ ...entry, path: `${cli?.sessionFolder}/${entry.path}` })),
  ]);
  await run.log.append([{ type: 'launched', session: id, from: next.from }]);

  stint.stopwatch.lap();
  const env = { ...program.defaults, ...open.sandbox.spec.env, ...agent.env, ...program.env };
  const channel = spawn(relay, program, env, run.workdir);
  const mailbox = new Mailbox(stint, channel && ((text) => channel.say(text)));
  channel?.say(openingMessage(stint.session, next, prompts));
  const keeper = new TurnKeeper(stint, open);
  const gateway = new Gateway(stint, keeper, mailbox);
  const server = gatewayServer({
    token: setting.token,
    model: provenance.model,
    answer: (call) => gateway.answer(call),
    turnedAway: (message) => void gateway.turnAway('gateway', { kind: 'rejected', message }).catch(stint.fail),
  });
  relay.on('connection', (socket) => server.emit('connection', socket));
  relay.exit.then((exit) => stint.end({ kind: 'exit', exit }), stint.fail);
  return { keeper, mailbox, gateway };
}

async function settingOf(
  { run, agent, context }: Stint,
  { platform, url }: Stage,
  saved: readonly TreeEntry[],
): Promise<Setting> {
  const { spec, provenance, prompts } = run.definition;
  const append = paragraphs(spec.harness === 'monolithic+rules' && prompts.rules, spec.systemPrompt?.append);
  const { args = [], config = {} } = 'name' in agent ? agent : {};
  return {
    platform,
    workdir: run.workdir,
    gateway: url,
    token: `proctor-${randomBytes(24).toString('hex')}`,
    model: provenance.model,
    provider: provenance.provider === null ? null : (await context.providers.get(provenance.provider)).provider,
    contextWindow: provenance.contextWindow,
    sampling: spec.sampling ?? {},
    systemPrompt: { replace: spec.systemPrompt?.replace, append: append || undefined },
    args,
    config,
    saved: saved.map(({ path }) => path),
  };
}

function spawn(
  relay: Relay,
  { command, channel: open }: Launch,
  env: Record<string, string>,
  cwd: string,
): Channel | null {
  // A channel may speak as it opens, which must be after the program has started.
  const lines: (string | null)[] = [];
  let write = (text: string | null): unknown => lines.push(text);
  const channel = open?.({ send: (message) => write(`${JSON.stringify(message)}\n`), end: () => write(null) }) ?? null;
  relay.send({ type: 'spawn', command, env, cwd, listensFor: channel?.listensFor.source ?? null });
  write = (text) => relay.send({ type: 'input', text });
  lines.forEach(write);
  relay.on('line', (line) => {
    const message = parseJson(line);
    if (isObject(message)) channel?.hear(message);
  });
  return channel;
}
