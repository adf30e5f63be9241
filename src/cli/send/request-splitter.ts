/** One request's bytes, exactly as written, and its first and last line. */
export interface RawRequest {
  bytes: Buffer;
  line: number;
  lastLine: number;
}

const [TAB, NEWLINE, RETURN, SPACE, QUOTE, COMMA, OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN, CLOSE] =
  Buffer.from('\t\n\r ",[\\]{}');
const BETWEEN_REQUESTS = new Set([TAB, NEWLINE, RETURN, SPACE, COMMA, OPEN_LIST, CLOSE_LIST, ...Buffer.from('\uFEFF')]);

/**
 * Splits JSON lines, a JSON array or pretty-printed objects into requests. It does not parse them, because serializing
 * a body again would turn 10.10 into 10.1. Text that is not an object is cut at the end of its line, for the caller to
 * refuse.
 */
export class RequestSplitter {
  private line = 1;
  private previous?: number;
  private open?: { line: number; lastLine: number; isObject: boolean; parts: Buffer[]; size: number };
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** Once a request is longer than `maxBytes`, the rest of it is dropped. */
  constructor(private readonly maxBytes: number) {}

  push(chunk: Buffer): RawRequest[] {
    const requests: RawRequest[] = [];
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      const startsLine = this.previous === NEWLINE || this.previous === RETURN;
      // A truncated line must not swallow the lines after it.
      if (
        this.open &&
        startsLine &&
        (!this.open.isObject || (byte === OPEN && this.open.lastLine === this.open.line))
      ) {
        requests.push(...this.end(chunk.subarray(from, at)));
      }
      if (!this.open && !BETWEEN_REQUESTS.has(byte)) {
        this.open = { line: this.line, lastLine: this.line, isObject: byte === OPEN, parts: [], size: 0 };
        from = at;
      }
      if (byte === NEWLINE || byte === RETURN) {
        if (byte === RETURN || this.previous !== RETURN) this.line++;
        this.inString = this.escaped = false;
      } else if (this.open) {
        this.open.lastLine = this.line;
        if (this.open.isObject && this.closes(byte)) requests.push(...this.end(chunk.subarray(from, at + 1)));
      }
      this.previous = byte;
    }
    this.keep(chunk.subarray(from));
    return requests;
  }

  /** Returns the unfinished request, if there is one. */
  end(tail: Buffer = Buffer.alloc(0)): RawRequest[] {
    if (!this.open) return [];
    this.keep(tail);
    const { parts, line, lastLine } = this.open;
    this.open = undefined;
    this.depth = 0;
    return [{ bytes: Buffer.concat(parts), line, lastLine }];
  }

  private closes(byte: number | undefined): boolean {
    if (this.escaped) this.escaped = false;
    else if (byte === QUOTE) this.inString = !this.inString;
    else if (this.inString) this.escaped = byte === BACKSLASH;
    else if (byte === OPEN) this.depth++;
    else if (byte === CLOSE) return --this.depth === 0;
    return false;
  }

  private keep(part: Buffer): void {
    if (!this.open || this.open.size > this.maxBytes) return;
    this.open.parts.push(part);
    this.open.size += part.length;
  }
}
