import type { RejectionReason } from '../../domain/callback/input.js';
import type { RawRecord } from '../../domain/callback/record.js';
import { idOfBytes } from '../header-ids.js';
import type { EventData } from './event-data.js';

/** A record of a source's topic. */
export interface SourceRecord extends Pick<
  RawRecord,
  'partition' | 'offset' | 'timestamp' | 'key' | 'value' | 'headers'
> {
  /** Why its batch, or its Avro or Protobuf, could not be read. */
  unreadable?: string;
  /** The value was in one of the registry's formats, and has been replaced by its JSON. */
  isDecoded?: boolean;
}

/** A record, read by its source's format. Each method throws `Unmappable` if the record does not have that format. */
export interface SourceEvent {
  /** The format's own id for it. */
  id(): string;
  /** Undefined if it has none. */
  data(): EventData | undefined;
  /** The bytes that the record's key, or one of its headers, stands for. */
  unwrap?(bytes: Buffer): Buffer | undefined;
  /** One of a CloudEvent's attributes. */
  attribute?(name: string): string | undefined;
}

/** The event can't become a request. The message says why, and holds none of the event's data. */
export class Unmappable extends Error {
  constructor(
    readonly reason: RejectionReason,
    message: string,
  ) {
    super(message);
  }
}

/** Kafka's header names are case-sensitive, but producers write this one as they know it from HTTP. */
export function contentTypeOf({ headers }: Pick<SourceRecord, 'headers'>): string | undefined {
  const bytes = headers.findLast(([name]) => name.length === 12 && name.toLowerCase() === 'content-type')?.[1];
  return (bytes && idOfBytes(bytes).trim()) || undefined;
}
