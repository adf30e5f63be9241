import { expect } from 'vitest';
import { readJson } from '../../../src/contract/read.js';

export const url = 'https://shop.example/notify';
export const CONTEXT = { defaultId: () => 'derived' };

/** Reads a record. A string or a Buffer is its whole value, and an object overrides the fields of a valid request. */
export function read(record: string | Buffer | object, context: object = {}): any {
  const isValue = typeof record === 'string' || Buffer.isBuffer(record);
  const value = isValue ? record : JSON.stringify({ id: 'pay-1', url, body: 'paid', ...record });
  return readJson(Buffer.from(value), { ...CONTEXT, ...context });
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
