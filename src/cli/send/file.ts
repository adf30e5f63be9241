import type { Receipt } from '../../modules/callbacks/callbacks.schemas.js';
import { MAX_RECORD_BYTES } from '../../domain/callback/limits.js';
import { readJson } from '../../contract/read.js';
import type { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { note } from '../output/terminal.js';
import { counted } from '../output/words.js';
import { chunksOf } from './input-file.js';
import { type Piece, RequestSplitter } from './request-splitter.js';

const BATCH = 500;
const [OPEN, COMMA, CLOSE] = [Buffer.from('['), Buffer.from(','), Buffer.from(']')];

/** The requests in a file, in batches. A batch is what has come so far, so a slow pipe holds nothing back. */
export async function* batchesIn(path: string): AsyncGenerator<Piece[]> {
  const splitter = new RequestSplitter(MAX_RECORD_BYTES);
  for await (const chunk of chunksOf(path)) {
    const pieces = splitter.push(chunk);
    for (let at = 0; at < pieces.length; at += BATCH) yield pieces.slice(at, at + BATCH);
  }
  yield splitter.end();
}

/** Sends the requests of a file in their order. One that is refused is named by its line, and stops no other. */
export class FileSender {
  private taken = 0;
  private refused = 0;

  constructor(
    private readonly client: Client,
    private readonly onTaken: (receipt: Receipt) => void,
  ) {}

  async sendAll(path: string): Promise<void> {
    for await (const batch of batchesIn(path)) await this.send(batch.filter((piece) => this.isReadable(piece)));
    if (this.refused > 0) {
      throw new CliError(`${counted(this.taken, 'request')} taken, ${this.refused} refused.`, EXIT.usage);
    }
    if (this.taken === 0) throw new CliError('There is no request in the input.', EXIT.usage);
    if (this.taken > 1) note(`${counted(this.taken, 'request')} taken.`);
  }

  private isReadable(piece: Piece): boolean {
    const input = readJson(piece.bytes, { defaultId: () => 'unnamed' });
    if (input.kind === 'rejection') this.refuse(piece, input.rejection.message);
    return input.kind !== 'rejection';
  }

  /** The API takes all of a batch or none of it, so a batch that it refuses is halved. */
  private async send(pieces: Piece[]): Promise<void> {
    const [first, second] = pieces;
    if (!first) return;
    const list = (): Buffer[] => pieces.flatMap(({ bytes }, index) => [index === 0 ? OPEN : COMMA, bytes]);
    const body = second ? Buffer.concat([...list(), CLOSE]) : first.bytes;
    try {
      const { reply } = await this.client.call<Receipt | Receipt[]>('POST', 'callbacks', { body });
      this.taken += pieces.length;
      for (const receipt of [reply].flat()) this.onTaken(receipt);
    } catch (error) {
      if (!(error instanceof CliError) || error.exitCode !== EXIT.usage) {
        if (this.taken > 0) note(`Stopped at line ${first.line}, with ${counted(this.taken, 'request')} taken.`);
        throw error;
      }
      if (!second) return this.refuse(first, error.message);
      await this.send(pieces.slice(0, pieces.length >> 1));
      await this.send(pieces.slice(pieces.length >> 1));
    }
  }

  private refuse({ line, lastLine }: Piece, why: string): void {
    this.refused++;
    note(`${lastLine > line ? `lines ${line} to ${lastLine}` : `line ${line}`}: ${why}`);
  }
}
