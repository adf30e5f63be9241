import { idInHeaders, lastHeader } from '../../callback/header-ids.js';
import { digest } from '../../callback/ids.js';
import type { Input } from '../../callback/input.js';
import { MAX_DELAY_MS, MAX_RECORD_BYTES } from '../../callback/limits.js';
import { ownBytes } from '../../callback/own-bytes.js';
import { type Provenance, readFields, readJson, unreadable } from '../../callback/read.js';
import { causeOf, type Source } from '../../callback/source.js';
import { PREFIX_BYTES, type Schema } from '../avro/registry.js';
import type { Fetched } from '../fetch/records.js';
import { COMMAND } from '../topic-plan.js';

/** In 1973. Anything less is no timestamp, or one in seconds. */
const EARLIEST_TIMESTAMP = 1e11;
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

/** The record's own, or else the time of reading. */
export function timestampOf({ timestamp }: Fetched, now: number): number {
  return timestamp >= EARLIEST_TIMESTAMP && timestamp <= now + MAX_DELAY_MS ? timestamp : now;
}

/** With copies of the bytes, or one slow record would keep its whole batch in memory. */
export function sourceOf(topic: string, partition: number, record: Fetched, now: number): Source {
  const { offset, timestamp, key, value, headers } = record;
  const usable = timestampOf(record, now);
  const traceparent = lastHeader(headers, 'traceparent')?.toString();
  return {
    topic,
    partition,
    offset,
    timestamp: usable,
    stamp: usable === timestamp ? undefined : timestamp,
    key: key && ownBytes(key),
    value: value && ownBytes(value),
    headers: headers.map(([name, bytes]) => [name, bytes && ownBytes(bytes)]),
    traceparent: traceparent !== undefined && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
}

/** What a record asks for. `schema` is the writer's, if it is in the Confluent format. Never throws. */
export function readInput(source: Source, schema: Schema | undefined): Input {
  const value = source.value!;
  const provenance: Provenance = {
    internal: source.topic === COMMAND,
    headerId: () => idInHeaders(source.headers),
    defaultId: () => digest(causeOf(source)),
  };
  if (!schema) return readJson(value, provenance);
  if (value.length > MAX_RECORD_BYTES) {
    return unreadable('too_large', `the record, of ${value.length} bytes, is over the limit of 1 MiB; send less`);
  }
  if ('unusable' in schema) return unreadable('undecodable', `the record starts like Avro, but ${schema.unusable}`);
  try {
    return readFields(schema.decode(value.subarray(PREFIX_BYTES)), provenance);
  } catch (error) {
    return unreadable(
      'undecodable',
      `the record does not fit the Avro schema that it names: ${(error as Error).message}`,
    );
  }
}
