/** Where each field of a record batch's header starts. */
export const FIELD_OFFSET = {
  length: 8,
  magic: 16,
  checksum: 17,
  attributes: 21,
  lastDelta: 23,
  firstTime: 27,
  maxTime: 35,
  producer: 43,
  count: 57,
};
/** A batch's length counts from here. */
export const LOG_OVERHEAD = 12;
export const HEADER_BYTES = 61;
/** The format of batches since Kafka 0.11. */
export const MAGIC = 2;
