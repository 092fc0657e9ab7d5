// The work that the parts share: each turn appends its number to a file, and one check reads that file.
import type { TaskFolder } from '../cli/task-folder.ts';
import type { TreeEntry } from '../core/file-tree.ts';
import type { Script, ScriptedReply, ScriptedRequest } from '../infra/scripted-model.ts';

export const commandsPerRun = 10;
export const runsAtOnce = 8;
export const instruction = 'Write the numbers from 1 upwards to lines.txt, one command for each.';

/** Passes only if every command ran, once and in order. */
export function checkOf(commands: number | string): string {
  return `test -s lines.txt && test "$(cat lines.txt)" = "$(seq ${commands})"`;
}

export function textFile(path: string, text: string): TreeEntry {
  return { kind: 'file', path, mode: 0o644, content: Buffer.from(text) };
}

export function taskOf(check: string, files: TreeEntry[] = []): TaskFolder {
  return {
    settings: { proctor: { checks: [{ id: 'lines', kind: 'command', run: check }] } },
    files: [textFile('instruction.md', instruction), ...files],
  };
}

export function append(number: number): ScriptedReply {
  return { calls: [{ name: 'bash', input: { command: `echo ${number} >> lines.txt` } }] };
}

/** Proctor's agent ends with a tool, and the peers' with a reply that calls none. */
export function finish({ body }: ScriptedRequest): ScriptedReply {
  const hasTool = body.tools?.some((tool) => tool.function.name === 'finish');
  return hasTool ? { calls: [{ name: 'finish', input: { status: 'done', summary: '' } }] } : { text: 'Done.' };
}

export function appending(commands: number): Script {
  return (request) => (request.turn <= commands ? append(request.turn) : finish(request));
}
