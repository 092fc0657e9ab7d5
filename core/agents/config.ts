import * as toml from 'smol-toml';
import { messageOf } from '../errors.ts';
import { dig, isObject, type JsonObject } from '../json.ts';
import type { Cli, Setting } from './cli.ts';
import { places } from './platform.ts';
import type { CliAgent } from './spec.ts';

/** How the spec's `config` and Proctor's own files share a CLI's home. */

const ownFolder = 'proctor';

/** A file of Proctor's, as its path in the home and in the sandbox. */
export function ownFile(name: string): { path: string; inSandbox: string } {
  return { path: `${ownFolder}/${name}`, inSandbox: `${places.home}/${ownFolder}/${name}` };
}

/** A prompt goes by file, since an argument's length is limited, and Pi would take one that names a file for that. */
export function promptFiles(
  { replace, append }: Setting['systemPrompt'],
  options: { replace: string; append: string },
): { args: string[]; files: Record<string, string> } {
  const given = [
    { option: options.replace, text: replace, ...ownFile('system.md') },
    { option: options.append, text: append, ...ownFile('appended.md') },
  ].flatMap(({ text, ...rest }) => (text === undefined ? [] : { text, ...rest }));
  return {
    args: given.flatMap(({ option, inSandbox }) => [option, inSandbox]),
    files: Object.fromEntries(given.map(({ path, text }) => [path, text])),
  };
}

/** The CLI's settings file: Proctor's `defaults`, with the spec's settings over them. */
export function settingsFile({ settings }: Cli, config: Setting['config'], defaults: JsonObject): Setting['config'] {
  const all = merged(defaults, parse(settings.path, config[settings.path]));
  return { [settings.path]: settings.path.endsWith('.toml') ? toml.stringify(all) : JSON.stringify(all) };
}

/** The first thing in the spec that would take the CLI off the gateway, or its session out of Proctor's sight. */
export function configProblem(cli: Cli, { config = {}, env = {} }: CliAgent): [field: string, cause: string] | null {
  const needed = 'is set by Proctor, which needs it to meter and resume the agent; leave it out';
  const variable = cli.reservedEnv.find((name) => name in env);
  if (variable) return [`agent.env.${variable}`, needed];
  const { path, reserved } = cli.settings;
  for (const file of Object.keys(config)) {
    const folder = [ownFolder, cli.sessionFolder].find((name) => `${file}/`.startsWith(`${name}/`));
    if (folder) return ['agent.config', `Proctor writes the folder "${folder}" itself; put "${file}" elsewhere`];
    if (file.startsWith(`${path}/`)) return ['agent.config', `"${file}" lies below "${path}", which is a file`];
  }
  try {
    const given = parse(path, config[path]);
    const key = reserved.find((dotted) => dig(given, ...dotted.split('.')) !== undefined);
    return key ? ['agent.config', `"${key}" in ${path} ${needed}`] : null;
  } catch (error) {
    return ['agent.config', `${path} cannot be read: ${messageOf(error).split('\n')[0]}`];
  }
}

function parse(path: string, written = ''): JsonObject {
  // Trimming also drops a byte order mark.
  const text = written.trim();
  if (text === '') return {};
  const settings: unknown = path.endsWith('.toml') ? toml.parse(text) : JSON.parse(text);
  if (!isObject(settings)) throw new Error('it must hold an object');
  return settings;
}

function merged(below: JsonObject, above: JsonObject): JsonObject {
  const fields = Object.entries(above).map(([name, value]) => {
    const under = below[name];
    return [name, isObject(under) && isObject(value) ? merged(under, value) : value];
  });
  return { ...below, ...Object.fromEntries(fields) };
}
