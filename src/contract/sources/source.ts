export const SOURCE_FORMATS = ['cloudevents', 'debezium-outbox', 'plain'] as const;
export type SourceFormat = (typeof SOURCE_FORMATS)[number];

/** The fields of a request that a source can take from its events. */
export const MAPPED_FIELDS = ['id', 'tenant', 'type', 'reference', 'url', 'endpoint', 'orderingKey', 'policy'] as const;
export type MappedField = (typeof MAPPED_FIELDS)[number];

/** Where a request's field comes from. `field` is a JSON pointer into the event's data. */
export type Selector =
  { constant: string } | { field: string } | { header: string } | { key: true } | { attribute: string };

/** A topic that something else owns, and how each of its events becomes a request. */
export interface Source extends Partial<Record<MappedField, Selector>> {
  name: string;
  topic: string;
  format: SourceFormat;
  /** Where it begins to read when it is new. A number is a time. */
  from: 'latest' | 'earliest' | number;
  /** The types that are wanted, if not all are. */
  types?: string[];
  body?: { field: string };
}

/** Why a record is neither relayed nor rejected. */
export const PASS_REASONS = ['unwanted_type', 'tombstone', 'before_start'] as const;
export type PassReason = (typeof PASS_REASONS)[number];

/** All that can become of a source's record. */
export const RECORD_RESULTS = ['relayed', 'rejected', ...PASS_REASONS] as const;
export type RecordResult = (typeof RECORD_RESULTS)[number];

/** How a source is doing on one worker. */
export interface SourceStatus {
  name: string;
  topic: string;
  /** How long the oldest event that has not been relayed has waited, in this worker's partitions. */
  overdueSeconds: number;
  /** Why it can't be read, and what to do. */
  problem?: string;
}
