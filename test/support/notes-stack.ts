/** A small task whose submission is a Compose stack: a Node server that keeps notes. */
import { stringify } from 'yaml';

/** The one image that the task allows, which stands for its own. */
export const nodeImage = 'node:22';

const note = {
  type: 'object',
  required: ['id', 'text'],
  properties: { id: { type: 'integer' }, text: { type: 'string' } },
};
const aNote = {
  description: 'A note',
  content: { 'application/json': { schema: { $ref: '#/components/schemas/Note' } } },
};

export const contract = {
  openapi: '3.1.0',
  paths: {
    '/notes': { post: { responses: { 201: aNote, 400: { description: 'No text' } } } },
    '/notes/{id}': { get: { responses: { 200: aNote, 404: { description: 'No such note' } } } },
  },
  components: { schemas: { Note: note } },
};

/** A note's text can make it crash, hang, flood or take its time. */
const server = `
const notes = [];
process.on('SIGTERM', () => process.exit());
require('http').createServer(async (request, response) => {
  const answer = (status, body) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (request.url === '/health') return answer(Number(process.env.HEALTH ?? 200), {});
  if (process.env.REFUSE) return answer(400, {});
  if (request.method === 'GET') {
    const found = notes[request.url.split('/')[2]];
    return answer(found ? 200 : 404, found ?? {});
  }
  const { text } = await require('stream/consumers').json(request);
  console.log('asked to keep', text);
  if (text === 'crash') process.exit(7);
  if (text === 'hang') for (;;);
  if (text === 'flood') return answer(201, 'x'.repeat(5e6));
  if (text === 'slow') await new Promise((resolve) => setTimeout(resolve, 6000));
  notes.push({ id: notes.length, text, greeting: process.env.GREETING, container: require('os').hostname() });
  answer(201, notes.at(-1));
}).listen(process.env.PORT ?? 8080, () => console.log('listening'));
`;

export const scenarioKeeping = (text: string) => `
import assert from 'node:assert/strict';
export default async function ({ request, random }) {
  const text = ${text};
  const kept = await request('POST', '/notes', { json: { text } });
  assert.equal(kept.status, 201);
  assert.equal((await request('GET', \`/notes/\${kept.json.id}\`)).json.text, text);
}`;

export const healthcheck = {
  test: ['CMD', 'bash', '-c', ': </dev/tcp/127.0.0.1/$${PORT:-8080}'],
  interval: '500ms',
  start_period: '30s',
};

export const web = { build: '.', ports: ['8080:8080'], healthcheck };
export const dockerfile = `FROM ${nodeImage}\nCOPY server.js /srv/\nCMD ["node", "/srv/server.js"]\n`;

export const checks = {
  up: { id: 'up', kind: 'compose', healthy: 1 },
  ready: { id: 'ready', kind: 'compose', ready: true },
  keeps: { id: 'keeps', kind: 'http', scenario: 'keeps.mjs' },
  api: { id: 'api', kind: 'openapi', contract: 'contract.yaml', document: '**/openapi.{yaml,json}' },
};

/** The arguments of `TestService.task`, with a sound submission as the starting workspace. */
export function notesTask({
  services = { web } as object,
  stack = {},
  checks: declared = Object.values(checks) as object[],
  workspace = {} as Record<string, string | null>,
  tests = {} as Record<string, string>,
} = {}): [object, Record<string, string>] {
  const submitted = {
    'compose.yaml': stringify({ services }),
    Dockerfile: dockerfile,
    'server.js': server,
    'openapi.json': JSON.stringify(contract),
    ...workspace,
  };
  const hidden = {
    'contract.yaml': stringify(contract),
    'keeps.mjs': scenarioKeeping("'note ' + random.int(1, 1e12)"),
    ...tests,
  };
  const within = (folder: string, files: object) =>
    Object.entries(files).flatMap(([path, text]) => (text === null ? [] : [[`${folder}/${path}`, text]]));
  return [
    { stack: { port: 8080, ready: '/health', task_image_as: [nodeImage], ...stack }, checks: declared },
    Object.fromEntries([...within('workspace', submitted), ...within('tests', hidden)]),
  ];
}
