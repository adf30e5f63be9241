import type { KafkaMessage } from 'kafkajs';
import { expand } from './codecs.js';
import { Decoder, internal } from './internals.js';

export type Fetched = KafkaMessage & {
  /** Stands for a whole batch whose records could not be read, and says why. */
  unreadable?: string;
};

export interface AbortedTransaction {
  producerId: bigint;
  firstOffset: bigint;
}

export interface Budget {
  bytes: number;
}

/** Where each field of a record batch's header starts. */
const AT = { length: 8, magic: 16, attributes: 21, lastDelta: 23, firstTime: 27, maxTime: 35, producer: 43, count: 57 };
const HEADER_BYTES = 61;
const LENGTH_ENDS = 12;
const FLAG = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };

type RecordDecoder = Decoder & { readVarIntBytes(): Buffer };
const decodeRecord = internal<(decoder: Decoder, batch: object) => Fetched>('protocol/recordBatch/record/v0/decoder');

/**
 * The committed records in one partition's part of a fetch. Each batch ends in a record, a tombstone if need be, so that
 * a reader's position moves past transaction markers, aborted records and gaps left by compaction.
 */
export async function readBatches(bytes: Buffer, aborted: AbortedTransaction[], budget: Budget): Promise<Fetched[]> {
  const records: Fetched[] = [];
  // The broker lists them in the order in which they ended.
  const ahead = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();

  for (const batch of wholeBatches(bytes)) {
    if (budget.bytes <= 0) break;
    const attributes = batch.readInt16BE(AT.attributes);
    const lastOffset = batch.readBigInt64BE(0) + BigInt(batch.readInt32BE(AT.lastDelta));
    const producerId = batch.readBigInt64BE(AT.producer);
    while ((ahead.at(-1)?.firstOffset ?? Infinity) <= lastOffset) aborting.add(ahead.pop()!.producerId);

    let unreadable: string | undefined;
    if (attributes & FLAG.control) aborting.delete(producerId);
    else if (!(attributes & FLAG.transactional && aborting.has(producerId))) {
      try {
        for (const record of await recordsOf(batch, attributes, budget)) records.push(record);
      } catch (error) {
        unreadable = `the batch at offsets ${batch.readBigInt64BE(0)} to ${lastOffset} can't be read: ${(error as Error).message}`;
      }
    }
    const offset = String(lastOffset);
    if (records.at(-1)?.offset === offset) continue;
    const timestamp = String(batch.readBigInt64BE(AT.maxTime));
    records.push({ offset, timestamp, key: null, value: null, headers: {}, attributes: 0, unreadable });
  }
  return records;
}

/** The broker cuts the last one off where the fetch's size limit falls. */
function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start + HEADER_BYTES <= bytes.length;) {
    const end = start + LENGTH_ENDS + bytes.readInt32BE(start + AT.length);
    if (end > bytes.length) return;
    if (bytes[start + AT.magic] !== 2) throw new Error('the topic holds records in a format from before Kafka 0.11');
    yield bytes.subarray(start, end);
    start = end;
  }
}

async function recordsOf(batch: Buffer, attributes: number, budget: Budget): Promise<Fetched[]> {
  const body = await expand(attributes & FLAG.codec, batch.subarray(HEADER_BYTES));
  budget.bytes -= body.length;
  const decoder = new Decoder(body) as RecordDecoder;
  const context = {
    firstOffset: batch.readBigInt64BE(0),
    firstTimestamp: batch.readBigInt64BE(AT.firstTime),
    maxTimestamp: String(batch.readBigInt64BE(AT.maxTime)),
    timestampType: attributes & FLAG.logAppendTime ? 1 : 0,
  };
  const length = batch.readInt32BE(AT.count);
  return Array.from({ length }, () => decodeRecord(new Decoder(decoder.readVarIntBytes()), context));
}
