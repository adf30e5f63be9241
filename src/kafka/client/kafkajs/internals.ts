import { createRequire } from 'node:module';
import type { Broker } from 'kafkajs';

const require = createRequire(import.meta.url);

/** A module that kafkajs does not export. Its version is pinned, and tests cover each use. */
export function internal<T>(path: string): T {
  return require(`kafkajs/src/${path}`) as T;
}

export interface Decoder {
  forward(bytes: number): void;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readString(): string;
  readBytes(): Buffer | null;
  readArray<T>(read: () => T): T[];
}

export const Decoder = internal<new (bytes: Buffer) => Decoder>('protocol/decoder');

export interface Encoder {
  writeInt8(value: number): this;
  writeInt16(value: number): this;
  writeInt32(value: number): this;
  writeInt64(value: number): this;
  writeString(value: string | null): this;
  writeBytes(value: Buffer): this;
}

export const Encoder = internal<new (expectedBytes: number) => Encoder>('protocol/encoder');

interface Pooled {
  connectionPool: { send<Answer>(exchange: { request: object; response: object }): Promise<Answer> };
}

/** Sends a request that was not made by one of the broker's own methods. `response` decodes and parses the answer. */
export function ask<Answer>(broker: Broker, request: object, response: object): Promise<Answer> {
  return (broker as unknown as Pooled).connectionPool.send({ request, response });
}
