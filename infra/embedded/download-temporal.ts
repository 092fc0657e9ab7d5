import { createWriteStream, existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';

const release = z.object({ archiveUrl: z.url(), fileToExtract: z.string() });

/** Asks the service that Temporal's SDKs download from. The SDK itself downloads only as part of starting a server. */
export async function downloadTemporal(
  version: string,
  destination: string,
  origin = 'https://temporal.download',
): Promise<void> {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const answer = await get(`${origin}/cli/v${version}?platform=${process.platform}&arch=${arch}&format=tar.gz`);
  const { archiveUrl, fileToExtract } = release.parse(await answer.json());

  await mkdir(dirname(destination), { recursive: true });
  const entries = extract();
  const keepProgram = async (): Promise<void> => {
    for await (const entry of entries) {
      if (entry.header.name === fileToExtract) await pipeline(entry, createWriteStream(destination, { mode: 0o755 }));
      else entry.resume();
    }
  };
  const archive = await get(archiveUrl);
  await Promise.all([pipeline(Readable.from(archive.body ?? []), createGunzip(), entries), keepProgram()]);
  if (!existsSync(destination)) throw new Error(`${archiveUrl} holds no file named ${fileToExtract}`);
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}
