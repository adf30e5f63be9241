import { Partition } from '../../../src/kafka/intake/partition.js';
import type { FetchedRecord } from '../../../src/kafka/record-batch/read.js';

export const T0 = Date.parse('2026-03-01T10:00:00Z');

export function record(offset: number, value: unknown, more?: Partial<FetchedRecord>): FetchedRecord {
  const bytes = value === null || Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
  return { offset, timestamp: T0, key: null, value: bytes, headers: [], ...more };
}

/** A partition that has just fetched these values, from offset 0. */
export function fetched(name: string, values: unknown[], number = 0) {
  const partition = new Partition(`callback.${name}`, name, number, 0);
  partition.fill(values.map((value, offset) => record(offset, value)).values(), 1, T0);
  return partition;
}

export const signals = {
  stopped() {},
  ready() {},
  failed(error: unknown) {
    throw error;
  },
};

export const settled = () => new Promise(setImmediate);
