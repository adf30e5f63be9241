import type { RawRecord } from '../../domain/callback/record.js';
import type { AbortedTransaction } from '../client/client.js';
import { FIELD_OFFSET, HEADER_BYTES, LOG_OVERHEAD, MAGIC } from './layout.js';
import { decompress } from './compression.js';

/**
 * A limit is needed because an empty header takes two bytes in a batch, less once compressed, but a hundred times that
 * in memory.
 */
const MAX_HEADERS = 256;

/** Its buffers are views into the batch, so keeping one keeps the whole batch in memory. */
export interface FetchedRecord extends Pick<RawRecord, 'offset' | 'timestamp' | 'key' | 'value' | 'headers'> {
  /** Why it could not be read. If it has no value either, it stands for all the remaining records of its batch. */
  unreadable?: string;
}

const FLAG = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };

/**
 * Yields the records in one partition's fetched batches, without the aborted ones. A batch is decompressed only when it
 * is reached. If no record has a batch's last offset, a tombstone is yielded for it, so that the consumer's position
 * moves past transaction markers, aborted records and the gaps that compaction leaves.
 */
export function* readBatches(bytes: Buffer, aborted: AbortedTransaction[]): Generator<FetchedRecord, undefined> {
  // The broker lists them in the order in which they ended. Sorted so, the one that began first can be popped.
  const upcomingAborts = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const abortingProducers = new Set<bigint>();

  for (const batch of wholeBatches(bytes)) {
    const firstOffset = readInt64(batch, 0);
    if (batch[FIELD_OFFSET.magic] !== MAGIC) {
      yield tombstone(firstOffset, -1, 'the record is in a format from before Kafka 0.11; produce it again');
      continue;
    }
    const attributes = batch.readInt16BE(FIELD_OFFSET.attributes);
    const lastOffset = firstOffset + batch.readInt32BE(FIELD_OFFSET.lastDelta);
    const maxTime = readInt64(batch, FIELD_OFFSET.maxTime);
    const producerId = batch.readBigInt64BE(FIELD_OFFSET.producer);
    while ((upcomingAborts.at(-1)?.firstOffset ?? Infinity) <= lastOffset)
      abortingProducers.add(upcomingAborts.pop()!.producerId);

    let reached = -1;
    let unreadable: string | undefined;
    if (attributes & FLAG.control) abortingProducers.delete(producerId);
    else if (!(attributes & FLAG.transactional && abortingProducers.has(producerId))) {
      try {
        const decoder = new RecordDecoder(decompress(attributes & FLAG.codec, batch.subarray(HEADER_BYTES)), {
          firstOffset,
          firstTimestamp: readInt64(batch, FIELD_OFFSET.firstTime),
          appendTime: attributes & FLAG.logAppendTime ? maxTime : undefined,
        });
        for (let left = batch.readInt32BE(FIELD_OFFSET.count); left > 0; left--) {
          const record = decoder.next();
          reached = record.offset;
          yield record;
        }
      } catch (error) {
        unreadable = `the batch at offsets ${firstOffset} to ${lastOffset} can't be read: ${(error as Error).message}`;
      }
    }
    if (reached < lastOffset) yield tombstone(lastOffset, maxTime, unreadable);
  }
}

/** Leaves out a last batch that the broker has cut off at the fetch's size limit. */
function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start + LOG_OVERHEAD <= bytes.length;) {
    const end = start + LOG_OVERHEAD + bytes.readUInt32BE(start + FIELD_OFFSET.length);
    if (end > bytes.length) return;
    yield bytes.subarray(start, end);
    start = end;
  }
}

function readInt64(bytes: Buffer, at: number): number {
  return Number(bytes.readBigInt64BE(at));
}

function tombstone(offset: number, timestamp: number, unreadable?: string): FetchedRecord {
  return { offset, timestamp, key: null, value: null, headers: [], unreadable };
}

interface BatchHeader {
  firstOffset: number;
  firstTimestamp: number;
  /** Set where the topic stamps records with the broker's time. */
  appendTime?: number;
}

/**
 * Reads the records of one batch, one at a time. kafkajs's own decoder makes them all at once, at several times the
 * cost, and loses the order of headers.
 */
class RecordDecoder {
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
    if (count > MAX_HEADERS && end >= this.at && end <= this.bytes.length) {
      this.at = end;
      const unreadable = `the record has ${count} headers, over the limit of ${MAX_HEADERS}; write it with fewer`;
      return { offset, timestamp: appendTime ?? timestamp, key, value, headers, unreadable };
    }
    for (let left = Math.min(count, MAX_HEADERS); left > 0; left--) headers.push([this.text(), this.field()]);
    if (this.at !== end) throw new Error('a record is not as long as it says');
    return { offset, timestamp: appendTime ?? timestamp, key, value, headers };
  }

  private field(): Buffer | null {
    const length = this.varint();
    return length < 0 ? null : this.bytes.subarray(this.at, (this.at += length));
  }

  /** Makes no buffer on the way, since a CloudEvent has many headers and most of a source's are only passed over. */
  private text(): string {
    const length = this.varint();
    return length < 0 ? 'null' : this.bytes.toString('utf8', this.at, (this.at += length));
  }

  /** Reads a zig-zag varint. It multiplies rather than shifts, because a timestamp delta can exceed 32 bits. */
  private varint(): number {
    let sum = 0;
    for (let weight = 1; ; weight *= 0x80) {
      const byte = this.bytes.readUInt8(this.at++);
      sum += (byte & 0x7f) * weight;
      if (byte < 0x80) return sum % 2 === 0 ? sum / 2 : -(sum + 1) / 2;
    }
  }
}
