import { createRequire } from 'node:module';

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

/** Puts `exports` in a module's place, for the parts of kafkajs that load it later. */
export function replaceInternal(path: string, exports: unknown): void {
  internal(path);
  require.cache[require.resolve(`kafkajs/src/${path}`)]!.exports = exports;
}
