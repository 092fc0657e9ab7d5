import { type Duplex, PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import type { Shell } from './backend.ts';

const outputCharactersKept = 32 * 1024;

/** Dockerode's demultiplexer never ends its outputs, so their end is taken from the socket. */
export function shellOn(docker: Docker, socket: Duplex): Shell {
  const stdout = new PassThrough();
  const stderr = new PassThrough();
  docker.modem.demuxStream(socket, stdout, stderr);
  socket.on('end', () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('close', () => {
    stderr.end();
    stdout.end();
  });
  return { stdin: socket, stdout, stderr, close: () => socket.destroy() };
}

/** Stdout and stderr as one text, from a whole log in the engine's frames. */
export function unframe(docker: Docker, log: Buffer): Promise<string> {
  const plain = new PassThrough();
  const framed = Readable.from([log]).on('end', () => plain.end());
  docker.modem.demuxStream(framed, plain, plain);
  return text(plain);
}

/** Listens to both outputs, and gives a way to ask for the end of what they have said. */
export function keepEnd({ stdout, stderr }: Shell): () => string {
  let output = '';
  for (const stream of [stdout, stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output = endOf(output + chunk, outputCharactersKept);
    });
  }
  return () => output;
}

/** The last characters of some output, as text that Postgres accepts. */
export function endOf(output: string, characters: number): string {
  return output.slice(-characters).replaceAll('\0', '\uFFFD').toWellFormed();
}
