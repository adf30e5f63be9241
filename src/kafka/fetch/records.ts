import type { RawRecord } from '../../domain/callback/record.js';

/** An empty header takes two bytes, and less once compressed, but a hundred times that in memory. */
const MOST_HEADERS = 256;

/** Its bytes are views of the batch. */
export interface FetchedRecord extends Pick<RawRecord, 'offset' | 'timestamp' | 'key' | 'value' | 'headers'> {
  /** Why it could not be read. With no value, it stands for the rest of its batch. */
  unreadable?: string;
}

export interface BatchHeader {
  firstOffset: number;
  firstTimestamp: number;
  /** Set where the topic stamps records with the broker's time. */
  appendTime?: number;
}

/**
 * Reads the records of one batch, one at a time. kafkajs's own decoder makes them all at once, at several times the
 * cost, and loses the order of headers.
 */
export class RecordCursor {
  private at = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly batch: BatchHeader,
  ) {}

  next(): FetchedRecord {
    const { firstOffset, firstTimestamp, appendTime } = this.batch;
    const end = this.varint() + this.at;
    this.at++; // attributes
    const timestamp = firstTimestamp + this.varint();
    const offset = firstOffset + this.varint();
    const key = this.field();
    const value = this.field();
    const headers: FetchedRecord['headers'] = [];
    const count = this.varint();
    if (count > MOST_HEADERS && end >= this.at && end <= this.bytes.length) {
      this.at = end;
      const unreadable = `the record has ${count} headers, over the limit of ${MOST_HEADERS}; write it with fewer`;
      return { offset, timestamp: appendTime ?? timestamp, key, value, headers, unreadable };
    }
    for (let left = Math.min(count, MOST_HEADERS); left > 0; left--) headers.push([String(this.field()), this.field()]);
    if (this.at !== end) throw new Error('a record is not as long as it says');
    return { offset, timestamp: appendTime ?? timestamp, key, value, headers };
  }

  private field(): Buffer | null {
    const length = this.varint();
    return length < 0 ? null : this.bytes.subarray(this.at, (this.at += length));
  }

  /** Zig-zag coded. Arithmetic, because a difference of timestamps can pass 32 bits. */
  private varint(): number {
    let sum = 0;
    for (let weight = 1; ; weight *= 0x80) {
      const byte = this.bytes.readUInt8(this.at++);
      sum += (byte & 0x7f) * weight;
      if (byte < 0x80) return sum % 2 === 0 ? sum / 2 : -(sum + 1) / 2;
    }
  }
}
