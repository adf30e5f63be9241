import type { Readable } from 'node:stream';
import { Problem } from '../problem.js';

export const MIB = 1024 * 1024;

/** Four of the largest bodies. Checking one and writing it to Kafka takes several times its size. */
const BUDGET_BYTES = 64 * MIB;
/** When memory is short, a body that has been arriving for longer gives way to newer ones. */
const SLOW_AFTER_MS = 2000;
const STALLED_AFTER_MS = 10_000;

interface Upload {
  /** What has been allocated for it, which may be more than has arrived. */
  bytes: number;
  startedAt: number;
  refuse(problem: Problem): void;
}

/** Reads request bodies within one budget of memory, so that no number of clients can use up the process's. */
export class Uploads {
  /** Oldest first. */
  private readonly arriving = new Set<Upload>();
  private held = 0;

  /** Rejects with a problem. The body counts against the budget until `work` has ended. */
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
      this.held -= body.buffer.length;
    }
  }

  private read(source: Readable, most: number): Promise<{ buffer: Buffer; length: number }> {
    return new Promise((resolve, reject) => {
      let buffer = Buffer.alloc(0);
      let length = 0;

      const onData = (chunk: Buffer): void => {
        const needed = length + chunk.length;
        if (needed > most) return upload.refuse(tooLarge(most));
        // One growing buffer, since a list of chunks costs a hundred bytes for each, however small they are.
        if (needed > buffer.length) {
          if (!this.makeRoom(upload, Math.min(most, Math.max(needed, 2 * buffer.length)))) return;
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
          this.held -= upload.bytes;
          // The problem's stack trace keeps this scope alive.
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
  private makeRoom(upload: Upload, bytes: number): boolean {
    this.held += bytes - upload.bytes;
    upload.bytes = bytes;
    while (this.held > BUDGET_BYTES && this.arriving.has(upload)) {
      this.leastDeserving().refuse(
        new Problem(503, 'Too many large bodies are arriving at once; try again shortly, or send less in one call'),
      );
    }
    return this.arriving.has(upload);
  }

  /** The largest, so that small calls pass; but a slow one first, so that stalled uploads keep nobody out. */
  private leastDeserving(): Upload {
    const holding = [...this.arriving].filter(({ bytes }) => bytes > 0);
    const slow = holding.filter(({ startedAt }) => Date.now() - startedAt > SLOW_AFTER_MS);
    return (slow.length > 0 ? slow : holding).reduce((largest, next) => (next.bytes > largest.bytes ? next : largest));
  }
}

function tooLarge(limit: number): Problem {
  return new Problem(413, `The body is larger than this route's limit of ${limit / MIB} MiB; send less in one call`);
}
