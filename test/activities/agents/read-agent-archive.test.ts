import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readAgentArchive } from '../../../activities/agents/read-agent-archive.ts';
import { packAgentFolder } from '../../../activities/tasks/pack-folder.ts';
import { limits } from '../../../core/limits.ts';

const scratch = mkdtempSync(join(tmpdir(), 'proctor-agent-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function read(change: (at: (path: string) => string) => unknown = () => {}) {
  const folder = mkdtempSync(join(scratch, 'agent-'));
  const at = (path: string) => join(folder, path);
  mkdirSync(at('bin'));
  writeFileSync(at('bin/agent'), 'true\r\n');
  change(at);
  return readAgentArchive(await packAgentFolder(folder), 'mine');
}

test("the digest follows contents, modes and links, and not the folder's name or its .git", async () => {
  const results = await Promise.all([
    read(),
    read((at) => mkdirSync(at('.git'))),
    read((at) => writeFileSync(at('bin/agent'), 'true\n')),
    read((at) => chmodSync(at('bin/agent'), 0o755)),
    read((at) => symlinkSync('/usr/bin/python3', at('bin/python'))),
    read((at) => symlinkSync('../bin/agent', at('bin/python'))),
  ]);
  const digests = results.map(({ folder }) => folder.digest);
  expect(digests.map((digest) => digests.indexOf(digest))).toEqual([0, 0, 2, 3, 4, 5]);
  expect(results[0].folder).toMatchObject({ entries: 2, bytes: 6 });
});

test.each([
  ['mine: it is empty', (at) => rmSync(at('bin'), { recursive: true })],
  ['"bin/out" is a link to "../../x", which is outside', (at) => symlinkSync('../../x', at('bin/out'))],
  ['"bin/task.toml" is a task', (at) => [writeFileSync(at('bin/task.toml'), ''), mkdirSync(at('bin/solution'))]],
  ["the agent's folder is over the limit of 512 MiB", (at) => truncateSync(at('bin/agent'), limits.agentBytes + 1)],
])('refuses: %s', async (cause, change) => {
  await expect(read(change)).rejects.toThrow(cause);
});
