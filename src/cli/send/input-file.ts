import { createReadStream } from 'node:fs';
import { EXIT, CliError } from '../cli-error.js';

export const STANDARD_INPUT = '-';

/** Streams the bytes of a file or of standard input. */
export async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === STANDARD_INPUT ? process.stdin : createReadStream(path);
  } catch (error) {
    throw new CliError(`Can't read ${path} (${(error as Error).message.split(',')[0]}).`, EXIT.usage);
  }
}

export async function bytesOf(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(path)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) throw new CliError(`${path} is over the limit of ${maxBytes} bytes.`, EXIT.usage);
  }
  return Buffer.concat(chunks);
}
