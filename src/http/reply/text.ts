import { MIMEType, TextDecoder } from 'node:util';
import { brotliDecompressSync, constants, inflateRawSync, unzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { RawReply } from '../exchange.js';
import { SendFailure } from '../failure.js';

export const MAX_DECODED_BYTES = 1024 * 1024;
/** Deflate expands at most 1,032 times, so this much input stays below `MAX_DECODED_BYTES`. */
const SAFE_COMPRESSED_BYTES = 1000;
const LIMITED = { maxOutputLength: MAX_DECODED_BYTES };
const ALLOW_TRUNCATED = { ...LIMITED, finishFlush: constants.Z_SYNC_FLUSH };
const UTF8 = new TextDecoder();

const decoders = new LRUCache<string, TextDecoder>({ max: 200, memoMethod: decoderFor });

/** Decodes a reply's body to text, by its `Content-Encoding` and the charset of its `Content-Type`. */
export function textOf({ fields, body }: RawReply): { text: string; failure?: SendFailure } {
  const encoding = fields['content-encoding']?.toLowerCase();
  const { bytes, failure } = encoding === undefined ? { bytes: body } : decompressed(body, encoding);
  // As in a browser, a byte-order mark overrides the header. PHP sends its source file's mark under any charset.
  const hasBom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const type = fields['content-type'];
  return { text: (type && !hasBom ? decoders.memo(type) : UTF8).decode(bytes), failure };
}

function decoderFor(contentType: string): TextDecoder {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? undefined);
  } catch {
    // An invalid type or an unknown charset is treated as if there were none.
    return UTF8;
  }
}

/** Bytes that are not compressed as `encoding` says are returned as they are. */
function decompressed(compressed: Buffer, encoding: string): { bytes: Buffer; failure?: SendFailure } {
  // `deflate` means a zlib stream, but some servers leave out its header.
  const decompressors = encoding === 'br' ? [brotliDecompressSync] : [unzipSync, inflateRawSync];
  for (const decompress of encoding === 'deflate' ? decompressors : decompressors.slice(0, 1)) {
    try {
      // A stream that has no header must be complete, or plain text could pass for the start of one.
      return { bytes: decompress(compressed, decompress === unzipSync ? ALLOW_TRUNCATED : LIMITED) };
    } catch (error) {
      if (!(error instanceof RangeError)) continue;
      return {
        bytes:
          encoding === 'br'
            ? Buffer.alloc(0)
            : decompress(compressed.subarray(0, SAFE_COMPRESSED_BYTES), ALLOW_TRUNCATED),
        failure: new SendFailure('bad_reply', `the reply is over ${MAX_DECODED_BYTES / 1024} KiB once decoded`),
      };
    }
  }
  return { bytes: compressed };
}
