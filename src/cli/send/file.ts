import type { Receipt } from '../../modules/callbacks/callbacks.schemas.js';
import { MAX_RECORD_BYTES } from '../../domain/callback/limits.js';
import { readJson } from '../../contract/read.js';
import type { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { printNote } from '../output/terminal.js';
import { pluralize } from '../output/format.js';
import { chunksOf } from './input-file.js';
import { type RawRequest, RequestSplitter } from './request-splitter.js';

const BATCH = 500;
const [OPEN, COMMA, CLOSE] = [Buffer.from('['), Buffer.from(','), Buffer.from(']')];

/**
 * Reads the requests of a file in batches. A batch is whatever has arrived so far, so a slow pipe holds nothing back.
 */
export async function* batchesIn(path: string): AsyncGenerator<RawRequest[]> {
  const splitter = new RequestSplitter(MAX_RECORD_BYTES);
  for await (const chunk of chunksOf(path)) {
    const requests = splitter.push(chunk);
    for (let at = 0; at < requests.length; at += BATCH) yield requests.slice(at, at + BATCH);
  }
  yield splitter.end();
}

/** Sends the requests of a file in order. A request that is refused is reported by its line, and stops no other. */
export class FileSender {
  private accepted = 0;
  private refused = 0;

  constructor(
    private readonly client: Client,
    private readonly onAccepted: (receipt: Receipt) => void,
  ) {}

  async sendAll(path: string): Promise<void> {
    for await (const batch of batchesIn(path)) await this.send(batch.filter((request) => this.isReadable(request)));
    if (this.refused > 0) {
      throw new CliError(`${pluralize(this.accepted, 'request')} taken, ${this.refused} refused.`, EXIT.usage);
    }
    if (this.accepted === 0) throw new CliError('There is no request in the input.', EXIT.usage);
    if (this.accepted > 1) printNote(`${pluralize(this.accepted, 'request')} taken.`);
  }

  private isReadable(request: RawRequest): boolean {
    const input = readJson(request.bytes, { defaultId: () => 'unnamed' });
    if (input.kind === 'rejection') this.refuse(request, input.rejection.message);
    return input.kind !== 'rejection';
  }

  /** The API takes all of a batch or none of it, so a refused batch is halved until the bad requests are found. */
  private async send(requests: RawRequest[]): Promise<void> {
    const [first, second] = requests;
    if (!first) return;
    const list = (): Buffer[] => requests.flatMap(({ bytes }, index) => [index === 0 ? OPEN : COMMA, bytes]);
    const body = second ? Buffer.concat([...list(), CLOSE]) : first.bytes;
    try {
      const { reply } = await this.client.call<Receipt | Receipt[]>('POST', 'callbacks', { body });
      this.accepted += requests.length;
      for (const receipt of [reply].flat()) this.onAccepted(receipt);
    } catch (error) {
      if (!(error instanceof CliError) || error.exitCode !== EXIT.usage) {
        if (this.accepted > 0)
          printNote(`Stopped at line ${first.line}, with ${pluralize(this.accepted, 'request')} taken.`);
        throw error;
      }
      if (!second) return this.refuse(first, error.message);
      await this.send(requests.slice(0, requests.length >> 1));
      await this.send(requests.slice(requests.length >> 1));
    }
  }

  private refuse({ line, lastLine }: RawRequest, why: string): void {
    this.refused++;
    printNote(`${lastLine > line ? `lines ${line} to ${lastLine}` : `line ${line}`}: ${why}`);
  }
}
