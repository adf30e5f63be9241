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
/** The bytes of the base offset and the length field, which a batch's length does not count. */
export const LOG_OVERHEAD = 12;
export const HEADER_BYTES = 61;
/** The version of the batch format, which has been 2 since Kafka 0.11. */
export const MAGIC = 2;
