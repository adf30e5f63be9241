import { AT, HEADER_BYTES, LENGTH_ENDS, MAGIC } from '../batch-layout.js';
import { expand } from './codecs.js';
import { type FetchedRecord, RecordCursor } from './records.js';

export interface AbortedTransaction {
  producerId: bigint;
  firstOffset: bigint;
}

const FLAG = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };

/**
 * The committed records in one partition's part of a fetch. A batch is expanded only when it is reached. Each ends in a
 * record, a tombstone if need be, so that a reader moves past transaction markers, aborted records and compacted gaps.
 */
export function* readBatches(bytes: Buffer, aborted: AbortedTransaction[]): Generator<FetchedRecord, undefined> {
  // The broker lists them in the order in which they ended.
  const ahead = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();

  for (const batch of wholeBatches(bytes)) {
    const firstOffset = long(batch, 0);
    if (batch[AT.magic] !== MAGIC) {
      yield tombstone(firstOffset, -1, 'the record is in a format from before Kafka 0.11; produce it again');
      continue;
    }
    const attributes = batch.readInt16BE(AT.attributes);
    const lastOffset = firstOffset + batch.readInt32BE(AT.lastDelta);
    const maxTime = long(batch, AT.maxTime);
    const producerId = batch.readBigInt64BE(AT.producer);
    while ((ahead.at(-1)?.firstOffset ?? Infinity) <= lastOffset) aborting.add(ahead.pop()!.producerId);

    let reached = -1;
    let unreadable: string | undefined;
    if (attributes & FLAG.control) aborting.delete(producerId);
    else if (!(attributes & FLAG.transactional && aborting.has(producerId))) {
      try {
        const cursor = new RecordCursor(expand(attributes & FLAG.codec, batch.subarray(HEADER_BYTES)), {
          firstOffset,
          firstTimestamp: long(batch, AT.firstTime),
          appendTime: attributes & FLAG.logAppendTime ? maxTime : undefined,
        });
        for (let left = batch.readInt32BE(AT.count); left > 0; left--) {
          const record = cursor.next();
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

/** The broker cuts the last one off where the fetch's size limit falls. */
function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start + LENGTH_ENDS <= bytes.length;) {
    const end = start + LENGTH_ENDS + bytes.readUInt32BE(start + AT.length);
    if (end > bytes.length) return;
    yield bytes.subarray(start, end);
    start = end;
  }
}

function long(bytes: Buffer, at: number): number {
  return Number(bytes.readBigInt64BE(at));
}

function tombstone(offset: number, timestamp: number, unreadable?: string): FetchedRecord {
  return { offset, timestamp, key: null, value: null, headers: [], unreadable };
}
