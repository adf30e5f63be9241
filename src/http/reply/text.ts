import { MIMEType, TextDecoder } from 'node:util';
import { brotliDecompressSync, constants, inflateRawSync, unzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Answer } from '../exchange.js';
import { SendFailure } from '../failure.js';

export const MAX_DECODED_BYTES = 1024 * 1024;
/** Deflate expands at most 1,032 times, so this much input stays below `MAX_DECODED_BYTES`. */
const SAFE_PACKED_BYTES = 1000;
const LIMITED = { maxOutputLength: MAX_DECODED_BYTES };
const EVEN_IF_CUT = { ...LIMITED, finishFlush: constants.Z_SYNC_FLUSH };
const UTF8 = new TextDecoder();

const decoders = new LRUCache<string, TextDecoder>({ max: 200, memoMethod: decoderFor });

/** A reply's body as text, by its `Content-Encoding` and the charset of its `Content-Type`. */
export function textOf({ fields, body }: Answer): { text: string; failure?: SendFailure } {
  const encoding = fields['content-encoding']?.toLowerCase();
  const { bytes, failure } = encoding === undefined ? { bytes: body } : decompressed(body, encoding);
  // As in a browser, a byte-order mark overrides the header. PHP sends that of its source file under any charset.
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const type = fields['content-type'];
  return { text: (type && !hasMark ? decoders.memo(type) : UTF8).decode(bytes), failure };
}

function decoderFor(contentType: string): TextDecoder {
  try {
    return new TextDecoder(new MIMEType(contentType).params.get('charset') ?? undefined);
  } catch {
    // A type or a charset that does not exist declares nothing.
    return UTF8;
  }
}

/** Bytes that are not what `encoding` says are taken as they are. */
function decompressed(packed: Buffer, encoding: string): { bytes: Buffer; failure?: SendFailure } {
  // `deflate` means a zlib stream, but some servers leave out its header.
  const unpackers = encoding === 'br' ? [brotliDecompressSync] : [unzipSync, inflateRawSync];
  for (const unpack of encoding === 'deflate' ? unpackers : unpackers.slice(0, 1)) {
    try {
      // With no header to tell by, a stream must be whole, or plain text could pass for the start of one.
      return { bytes: unpack(packed, unpack === unzipSync ? EVEN_IF_CUT : LIMITED) };
    } catch (error) {
      if (!(error instanceof RangeError)) continue;
      return {
        bytes: encoding === 'br' ? Buffer.alloc(0) : unpack(packed.subarray(0, SAFE_PACKED_BYTES), EVEN_IF_CUT),
        failure: new SendFailure('bad_reply', `the reply is over ${MAX_DECODED_BYTES / 1024} KiB once decoded`),
      };
    }
  }
  return { bytes: packed };
}
