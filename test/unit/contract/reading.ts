import { expect } from 'vitest';
import { readJson } from '../../../src/contract/read.js';

export const url = 'https://shop.example/notify';
export const PROVENANCE = { defaultId: () => 'derived' };

/** A string or a Buffer is the record's value. An object is laid over a request that is good without it. */
export function read(record: string | Buffer | object, origin: object = {}): any {
  const isValue = typeof record === 'string' || Buffer.isBuffer(record);
  const value = isValue ? record : JSON.stringify({ id: 'pay-1', url, body: 'paid', ...record });
  return readJson(Buffer.from(value), { ...PROVENANCE, ...origin });
}

export function request(record) {
  const input = read(record);
  expect(input.rejection).toBeUndefined();
  return input.request;
}

export function rejection(record) {
  const input = read(record);
  expect(input.kind).toBe('rejection');
  return input.rejection;
}
