import { SendFailure } from '../failure.js';

/** The header fields that callbackd reads. The others are dropped as they arrive, so they take no memory. */
const FIELD_NAMES = [
  'connection',
  'content-length',
  'transfer-encoding',
  'content-encoding',
  'content-type',
  'keep-alive',
  'location',
  'proxy-authenticate',
  'retry-after',
] as const;
type FieldName = (typeof FIELD_NAMES)[number];
export type ReplyFields = Partial<Record<FieldName, string>>;

const READ_FIELDS: ReadonlySet<string> = new Set(FIELD_NAMES);
/** For these fields every line counts. For any other field, only the first line does. */
const LIST_FIELDS: ReadonlySet<string> = new Set(['connection', 'content-length', 'transfer-encoding']);
/** A line or a field's value is cut at this length. */
export const MAX_LINE_LENGTH = 4096;

const STATUS_LINE = /^HTTP\/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)/i;
const WELL_FORMED_FIELD = /^[\w!#$%&'*+.^`|~-]+:[\t -~\x80-\xff]*$/;

export function notHttp(): SendFailure {
  return new SendFailure('bad_reply', 'the reply is not valid HTTP/1.1');
}

/** The status line and header fields of one reply, read as tolerantly as curl and Java read them. */
export class ReplyHead {
  readonly statusCode: number;
  readonly fields: ReplyFields = {};
  /**
   * True if the head breaks HTTP's grammar, so that there is no telling where the next reply on the connection begins.
   */
  malformed = false;
  private readonly version: string;
  /** The field that a folded line would continue, if it is one that callbackd reads. */
  private lastField: FieldName | undefined;

  constructor(statusLine: string) {
    const [, version, statusCode] = STATUS_LINE.exec(statusLine) ?? [];
    if (statusCode === undefined) throw notHttp();
    this.version = version === '1.0' ? '1.0' : '1.1';
    this.statusCode = Number(statusCode);
  }

  get isChunked(): boolean {
    return this.hasBody && /\bchunked$/i.test(this.fields['transfer-encoding'] ?? '');
  }

  add(line: string): void {
    if (!WELL_FORMED_FIELD.test(line)) this.malformed = true;
    if (line.startsWith(' ') || line.startsWith('\t')) {
      if (this.lastField) this.append(this.lastField, ' ', line);
      return;
    }
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trimEnd().toLowerCase() as FieldName;
    const counts = READ_FIELDS.has(name) && (this.fields[name] === undefined || LIST_FIELDS.has(name));
    this.lastField = counts ? name : undefined;
    if (counts) this.append(name, ',', line.slice(colon + 1));
  }

  /**
   * Returns a head that a strict parser accepts. It has only the fields that decide where the body ends and how long
   * the connection lasts.
   */
  strictText(): string {
    const { connection = '', 'keep-alive': keepAlive = '' } = this.fields;
    let text = `HTTP/${this.version} ${this.statusCode} \r\n${this.framing()}`;
    if (/\bclose\b/i.test(connection)) text += 'connection: close\r\n';
    else if (/\bkeep-alive\b/i.test(connection)) text += 'connection: keep-alive\r\n';
    const timeout = /timeout=\d{1,9}/.exec(keepAlive);
    return timeout ? `${text}keep-alive: ${timeout[0]}\r\n\r\n` : `${text}\r\n`;
  }

  private get hasBody(): boolean {
    return this.statusCode !== 204 && this.statusCode !== 304;
  }

  /** Chunked encoding overrides a length (RFC 9112, section 6.3), and a length may be repeated if it is the same. */
  private framing(): string {
    const { 'content-length': length, 'transfer-encoding': coding } = this.fields;
    if (coding !== undefined && (length !== undefined || !this.isChunked)) this.malformed = true;
    if (this.isChunked) return 'transfer-encoding: chunked\r\n';
    if (length === undefined) return '';

    const [first = '', ...repeats] = length.split(',').map((value) => value.trim());
    if (!/^\d{1,15}$/.test(first) || repeats.some((value) => value !== first)) {
      throw new SendFailure('bad_reply', "the reply's Content-Length is not one number");
    }
    if (repeats.length > 0 || (!this.hasBody && first !== '0')) this.malformed = true;
    return this.hasBody ? `content-length: ${first}\r\n` : '';
  }

  private append(name: FieldName, separator: string, value: string): void {
    const before = this.fields[name];
    this.fields[name] = before ? (before + separator + value.trim()).slice(0, MAX_LINE_LENGTH) : value.trim();
  }
}
