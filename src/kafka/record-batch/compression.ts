import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import lz4 from 'lz4js';
import snappy from 'snappyjs';

const MAX_MIB = 128;
const MAX_BYTES = MAX_MIB * 2 ** 20;
const tooLarge = (): Error => new Error(`it expands beyond ${MAX_MIB} MiB; lower the producer's batch.size`);

/**
 * Java's producer frames snappy in the xerial format: these bytes, two version numbers, then length-prefixed blocks.
 */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

/** Indexed by the codec's number in a batch's attributes. */
const CODECS: ((bytes: Buffer) => Buffer)[] = [(bytes) => bytes, ungzip, unsnappy, unlz4, unzstd];

export function decompress(codec: number, bytes: Buffer): Buffer {
  const decode = CODECS[codec];
  if (!decode) throw new Error(`its compression, number ${codec}, is none of gzip, snappy, lz4 and zstd`);
  return decode(bytes);
}

function ungzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : error;
  }
}

function unsnappy(bytes: Buffer): Buffer {
  if (!XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length))) return snappy.uncompress(bytes, MAX_BYTES);
  return collect((add) => {
    for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
      const end = at + 4 + bytes.readUInt32BE(at);
      add(snappy.uncompress(bytes.subarray(at + 4, end), MAX_BYTES));
      at = end;
    }
  });
}

function unlz4(bytes: Buffer): Buffer {
  const bound = lz4.decompressBound(bytes);
  const output = Buffer.allocUnsafe(Math.min(bound, MAX_BYTES));
  const length = lz4.decompressFrame(bytes, output);
  if (length > output.length) throw tooLarge();
  // Without a copy, the whole output buffer would stay in memory while the batch is read.
  return Buffer.from(output.subarray(0, length));
}

function unzstd(bytes: Buffer): Buffer {
  return collect((add) => new Decompress(add).push(bytes, true));
}

function collect(produce: (add: (block: Uint8Array) => void) => void): Buffer {
  const blocks: Uint8Array[] = [];
  let length = 0;
  produce((block) => {
    length += block.length;
    if (length > MAX_BYTES) throw tooLarge();
    blocks.push(block);
  });
  return Buffer.concat(blocks, length);
}
