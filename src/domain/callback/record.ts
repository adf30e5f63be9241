/** A record's place in the log. `topic` is its name without the prefix, such as `requested` or `retry.5s`. */
export interface RecordPosition {
  topic: string;
  partition: number;
  offset: number;
  timestamp: number;
  /** The record's own timestamp, where that is no usable time and `timestamp` is when it was read. */
  stamp?: number;
}

/** A record as it was read. The engine needs its bytes only to copy them to `rejected`. */
export interface RawRecord extends RecordPosition {
  key: Buffer | null;
  value: Buffer | null;
  /** In order, with repeated names and null values as they came. */
  headers: [name: string, value: Buffer | null][];
  traceparent?: string;
}

/** The timestamp keeps a record apart from one at the same offset of a topic that was deleted and made again. */
export function causeOf({ topic, partition, offset, timestamp, stamp = timestamp }: RecordPosition): string {
  return `${topic}:${partition}:${offset}:${stamp}`;
}
