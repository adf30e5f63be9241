/** A record's position in Kafka. `topic` is the name without the prefix, such as `requested` or `retry.5s`. */
export interface RecordPosition {
  topic: string;
  partition: number;
  offset: number;
  timestamp: number;
  /**
   * Set if the record's own timestamp is not a usable time. It holds that value, and `timestamp` is when it was read.
   */
  stamp?: number;
  /** Set for a record of a source's topic: the source's name. `topic` is then the whole name. */
  source?: string;
}

/** A record as it was read. The engine needs its bytes only to copy them to `rejected`. */
export interface RawRecord extends RecordPosition {
  key: Buffer | null;
  value: Buffer | null;
  /** The headers in their order, including repeated names and null values. */
  headers: [name: string, value: Buffer | null][];
  traceparent?: string;
}

/** Identifies a record. The timestamp distinguishes it from one at the same offset of a deleted and recreated topic. */
export function causeOf({ topic, partition, offset, timestamp, stamp = timestamp }: RecordPosition): string {
  return `${topic}:${partition}:${offset}:${stamp}`;
}
