import type { Readable } from 'node:stream';
import { Problem } from '../problem.js';

export const MIB = 1024 * 1024;

/** Enough for four bodies of the largest size. Validating one and writing it to Kafka takes several times its size. */
const BUDGET_BYTES = 64 * MIB;
/** When the budget is used up, uploads that have taken longer than this are refused first. */
const SLOW_AFTER_MS = 2000;
const STALLED_AFTER_MS = 10_000;

interface Upload {
  /** What has been allocated for it, which may be more than has arrived. */
  bytes: number;
  startedAt: number;
  refuse(problem: Problem): void;
}

/** Reads request bodies within one budget of memory, so that no number of clients can use up the process's. */
export class BodyReader {
  /** The uploads in progress, oldest first. */
  private readonly arriving = new Set<Upload>();
  private reservedBytes = 0;

  /** Reads the body and passes it to `work`, or rejects with a problem. The body counts against the budget until `work` has ended. */
  async withBody<Result>(
    source: Readable,
    size: { declared?: number; limit: number },
    work: (body: Buffer) => Promise<Result>,
  ): Promise<Result> {
    const { declared = 0, limit } = size;
    if (declared > limit) throw tooLarge(limit);
    const body = await this.read(source, size.declared ?? limit);
    try {
      return await work(body.buffer.subarray(0, body.length));
    } finally {
      this.reservedBytes -= body.buffer.length;
    }
  }

  private read(source: Readable, maxBytes: number): Promise<{ buffer: Buffer; length: number }> {
    return new Promise((resolve, reject) => {
      let buffer = Buffer.alloc(0);
      let length = 0;

      const onData = (chunk: Buffer): void => {
        const needed = length + chunk.length;
        if (needed > maxBytes) return upload.refuse(tooLarge(maxBytes));
        // One growing buffer, since a list of chunks costs a hundred bytes for each, however small they are.
        if (needed > buffer.length) {
          if (!this.reserve(upload, Math.min(maxBytes, Math.max(needed, 2 * buffer.length)))) return;
          const larger = Buffer.allocUnsafeSlow(upload.bytes);
          buffer.copy(larger, 0, 0, length);
          buffer = larger;
        }
        length += chunk.copy(buffer, length);
        stall.refresh();
      };
      const onEnd = (): void => {
        stopReading();
        resolve({ buffer, length });
      };
      const onClose = (): void => upload.refuse(new Problem(400, 'The connection closed before the body had arrived'));
      // The stream flows on and the rest is dropped, so that a client which is still writing gets to read the refusal.
      const stopReading = (): void => {
        clearTimeout(stall);
        this.arriving.delete(upload);
        source.off('data', onData).off('end', onEnd).off('close', onClose);
      };
      const upload: Upload = {
        bytes: 0,
        startedAt: Date.now(),
        refuse: (problem) => {
          stopReading();
          this.reservedBytes -= upload.bytes;
          // The problem's stack trace refers to this closure, and would keep the buffer in memory.
          buffer = Buffer.alloc(0);
          reject(problem);
        },
      };
      const stall = setTimeout(() => {
        upload.refuse(new Problem(408, `No part of the body came for ${STALLED_AFTER_MS / 1000} s; send it again`));
      }, STALLED_AFTER_MS);

      this.arriving.add(upload);
      source.on('data', onData).on('end', onEnd).on('close', onClose);
    });
  }

  /** Lets `upload` grow to `bytes`, refusing others if need be. False if it was itself refused. */
  private reserve(upload: Upload, bytes: number): boolean {
    this.reservedBytes += bytes - upload.bytes;
    upload.bytes = bytes;
    while (this.reservedBytes > BUDGET_BYTES && this.arriving.has(upload)) {
      this.chooseEviction().refuse(
        new Problem(503, 'Too many large bodies are arriving at once; try again shortly, or send less in one call'),
      );
    }
    return this.arriving.has(upload);
  }

  /** Picks the largest upload, so that small calls succeed. Slow uploads go first, so that they can't block others. */
  private chooseEviction(): Upload {
    const holding = [...this.arriving].filter(({ bytes }) => bytes > 0);
    const slow = holding.filter(({ startedAt }) => Date.now() - startedAt > SLOW_AFTER_MS);
    return (slow.length > 0 ? slow : holding).reduce((largest, next) => (next.bytes > largest.bytes ? next : largest));
  }
}

function tooLarge(limit: number): Problem {
  return new Problem(413, `The body is larger than this route's limit of ${limit / MIB} MiB; send less in one call`);
}
