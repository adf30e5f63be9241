import { idInHeaders, lastHeader } from '../../contract/header-ids.js';
import { digest } from '../../domain/callback/ids.js';
import type { Input } from '../../domain/callback/input.js';
import { MAX_DELAY_MS, MAX_RECORD_BYTES } from '../../domain/callback/limits.js';
import { otherFraming } from '../../contract/other-framings.js';
import { unpooledBuffer } from '../../contract/unpooled-buffer.js';
import { type RecordContext, readFields, readJson, unreadable } from '../../contract/read.js';
import { causeOf, type RawRecord } from '../../domain/callback/record.js';
import { misfit, unusableSchema } from '../schema-registry/decoder.js';
import type { Schema } from '../schema-registry/fetch-schema.js';
import { frameOf } from '../schema-registry/framing.js';
import { UNMAPPED_HEADER } from '../produce/rejected-copies.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { COMMAND } from '../topic-plan.js';

/** In 1973. Anything less is no timestamp, or one in seconds. */
const EARLIEST_TIMESTAMP = 1e11;
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

/** The record's timestamp if it is plausible, otherwise the time of reading. */
export function timestampOf({ timestamp }: FetchedRecord, now: number): number {
  return timestamp >= EARLIEST_TIMESTAMP && timestamp <= now + MAX_DELAY_MS ? timestamp : now;
}

/** Copies the bytes, or one slow record would keep its whole fetched batch in memory. */
export function rawRecordOf(topic: string, partition: number, record: FetchedRecord, now: number): RawRecord {
  const { offset, timestamp, key, value, headers } = record;
  const usable = timestampOf(record, now);
  const traceparent = lastHeader(headers, 'traceparent')?.toString();
  return {
    topic,
    partition,
    offset,
    timestamp: usable,
    stamp: usable === timestamp ? undefined : timestamp,
    key: key && unpooledBuffer(key),
    value: value && unpooledBuffer(value),
    headers: headers.map(([name, bytes]) => [name, bytes && unpooledBuffer(bytes)]),
    traceparent: traceparent !== undefined && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
}

/** What a record asks for. `schema` is the writer's, if it is in the Confluent format. Never throws. */
export function readInput(raw: RawRecord, schema: Schema | undefined): Input {
  if (lastHeader(raw.headers, UNMAPPED_HEADER)) {
    return unreadable('invalid', "the record is a source's event, not a request; have the source read it again");
  }
  const value = raw.value!;
  const context: RecordContext = {
    internal: raw.topic === COMMAND,
    headerId: () => idInHeaders(raw.headers),
    defaultId: () => digest(causeOf(raw)),
  };
  if (!schema) return readUnframed(value, raw, context);
  if (value.length > MAX_RECORD_BYTES) {
    return unreadable('too_large', `the record, of ${value.length} bytes, is over the limit of 1 MiB; send less`);
  }
  if ('unusable' in schema) return unreadable('undecodable', unusableSchema(schema.unusable));
  try {
    return readFields(schema.fields(frameOf(value, raw.headers)!.payload), context);
  } catch (error) {
    return unreadable('undecodable', misfit(schema, error));
  }
}

function readUnframed(value: Buffer, { headers }: RawRecord, context: RecordContext): Input {
  const input = readJson(value, context);
  if (input.kind !== 'rejection' || input.rejection.reason !== 'undecodable') return input;
  const framing = otherFraming(value, headers, { mustBeJson: true });
  return framing ? unreadable('undecodable', framing) : input;
}
