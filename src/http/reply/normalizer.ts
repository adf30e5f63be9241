import { SendFailure } from '../failure.js';
import { MAX_LINE_LENGTH, notHttp, ReplyHead } from './head.js';

export const MAX_HEAD_BYTES = 64 * 1024;
const USUAL_HEAD_BYTES = 2048;
const LF = 0x0a;
const LINE_END = Buffer.from('\r\n');
const LAST_CHUNK = Buffer.from('0\r\n\r\n');
/** These bytes make undici fail too, but only after it has handed over the status and the body so far. */
const BROKEN_CHUNK = Buffer.from('?\r\n');
const CHUNK_SIZE = /^([\da-f]{1,16})([ \t]*)(?:;|$)/i;

/**
 * Rewrites one reply, as it arrives, into the strict HTTP that undici requires. undici has no lenient mode. It fails on
 * much that real servers and firewalls send and other clients accept, and on a `100 Continue` that it did not ask for.
 */
export class ReplyNormalizer {
  /** The head of the final (not 1xx) reply, once its status line has arrived. */
  head: ReplyHead | undefined;
  private state: 'head' | 'chunk size' | 'chunk data' | 'chunk end' | 'trailers' | 'unchanged' = 'head';
  private line = '';
  private headBytes = 0;
  private leftInChunk = 0;
  private malformedLine = false;

  get malformed(): boolean {
    return this.malformedLine || this.head?.malformed === true;
  }

  /**
   * Returns what undici should read in place of these bytes, which may be empty. Throws a `SendFailure` if they are not
   * HTTP.
   */
  rewrite(bytes: Buffer): Buffer {
    const output: Buffer[] = [];
    let at = this.headBytes === 0 ? this.readWholeHead(bytes, output) : 0;
    while (at < bytes.length && this.state !== 'unchanged') {
      at = this.state === 'chunk data' ? this.readChunkData(bytes, at, output) : this.readLine(bytes, at, output);
    }
    return at === 0 ? bytes : Buffer.concat([...output, bytes.subarray(at)]);
  }

  /**
   * The fast path: nearly every head arrives well formed and in one chunk, and is decoded at once. For any other it
   * returns 0.
   */
  private readWholeHead(bytes: Buffer, output: Buffer[]): number {
    const text = bytes.toString('latin1', 0, Math.min(bytes.length, USUAL_HEAD_BYTES));
    const end = text.indexOf('\r\n\r\n');
    const lines = end < 0 ? [] : text.slice(0, end).split('\r\n');
    if (!text.startsWith('HTTP/') || end < 0 || lines.some((line) => line.includes('\n'))) return 0;
    this.headBytes = end + 4;
    for (const line of lines) this.headLine(line);
    const rewritten = this.headLine('');
    if (rewritten) output.push(rewritten);
    return end + 4;
  }

  private readChunkData(bytes: Buffer, from: number, output: Buffer[]): number {
    const data = bytes.subarray(from, from + this.leftInChunk);
    output.push(Buffer.from(`${data.length.toString(16)}\r\n`), data, LINE_END);
    this.leftInChunk -= data.length;
    if (this.leftInChunk === 0) this.state = 'chunk end';
    return from + data.length;
  }

  private readLine(bytes: Buffer, from: number, output: Buffer[]): number {
    const lineFeed = bytes.indexOf(LF, from);
    const end = lineFeed < 0 ? bytes.length : lineFeed;
    this.line += bytes.toString('latin1', from, Math.min(end, from + MAX_LINE_LENGTH - this.line.length));
    if (this.state === 'head') this.checkHead(end + 1 - from);
    if (lineFeed < 0) return end;

    let { line } = this;
    this.line = '';
    if (line.endsWith('\r')) line = line.slice(0, -1);
    else if (line.length < MAX_LINE_LENGTH) this.malformedLine = true;
    const rewritten = this.state === 'head' ? this.headLine(line) : this.framingLine(line);
    if (rewritten) output.push(rewritten);
    return end + 1;
  }

  private checkHead(moreBytes: number): void {
    this.headBytes += moreBytes;
    if (this.headBytes > MAX_HEAD_BYTES) throw new SendFailure('bad_reply', "the reply's headers are too large");
    // The start is checked at once, because another protocol may never send a line end.
    if (!this.head && !'HTTP/'.startsWith(this.line.slice(0, 5).trim().toUpperCase())) throw notHttp();
  }

  private headLine(line: string): Buffer | undefined {
    const { head } = this;
    if (line !== '') {
      if (head) head.add(line);
      else this.head = new ReplyHead(line);
      return undefined;
    }
    if (head?.statusCode === 101)
      throw new SendFailure('connection_reset', 'the receiver switched to another protocol');
    if (!head || head.statusCode < 200) {
      this.head = undefined;
      return undefined;
    }
    this.state = head.isChunked ? 'chunk size' : 'unchanged';
    return Buffer.from(head.strictText());
  }

  /** Reads a line before or after a chunk's data. Extensions and trailers are dropped. */
  private framingLine(line: string): Buffer | undefined {
    if (this.state === 'trailers') return line === '' ? this.finish(LAST_CHUNK) : undefined;
    if (this.state === 'chunk end') {
      this.state = 'chunk size';
      return line === '' ? undefined : this.finish(BROKEN_CHUNK);
    }
    const [, size, padding] = CHUNK_SIZE.exec(line) ?? [];
    if (size === undefined) return this.finish(BROKEN_CHUNK);
    if (padding) this.malformedLine = true;
    this.leftInChunk = Number.parseInt(size, 16);
    this.state = this.leftInChunk === 0 ? 'trailers' : 'chunk data';
    return undefined;
  }

  private finish(last: Buffer): Buffer {
    this.state = 'unchanged';
    return last;
  }
}
