declare module 'lz4js' {
  export function decompressBound(frame: Uint8Array): number;
  /** Returns the whole length, even where `output` was too short for it. */
  export function decompressFrame(frame: Uint8Array, output: Uint8Array): number;
}

declare module 'snappyjs' {
  export function uncompress(block: Buffer, maxLength: number): Buffer;
}

declare module 'crc-32/crc32c.js' {
  export function buf(bytes: Uint8Array): number;
}
