/** Every reply may hold one block outside the shared memory, which is more than is ever stored of a reply. */
const BLOCK_BYTES = 16 * 1024;
const SHARED_BYTES = 64 * 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

/**
 * The pool of blocks that large replies share while they are read. When it runs out, the reply that has held blocks for
 * longest is truncated. That reply has most likely stalled, and will time out without needing its body.
 */
export class ReplyMemory {
  /** The blocks of each body, the oldest body first. */
  private readonly lent = new Map<ReplyBody, Buffer[]>();
  /** Blocks are reused for as long as any are lent, so that a flood of replies allocates them only once. */
  private spare: Buffer[] = [];
  private free: number;

  constructor(bytes = SHARED_BYTES) {
    this.free = Math.floor(bytes / BLOCK_BYTES);
  }

  /** Returns one more block for `body`, or undefined if `body` is itself the one that has to be truncated. */
  lend(body: ReplyBody): Buffer | undefined {
    if (this.free === 0) {
      const [oldest = body] = this.lent.keys();
      this.reclaim(oldest);
      oldest.truncate();
      if (oldest === body) return undefined;
    }
    this.free--;
    const block = this.spare.pop() ?? Buffer.allocUnsafeSlow(BLOCK_BYTES);
    const blocks = this.lent.get(body);
    if (blocks) blocks.push(block);
    else this.lent.set(body, [block]);
    return block;
  }

  /**
   * Takes back the blocks of a body that has ended, and returns the whole body: `start` and then those blocks, `length`
   * bytes in all.
   */
  takeBack(body: ReplyBody, start: Buffer, length: number): Buffer {
    const whole = Buffer.concat([start, ...(this.lent.get(body) ?? [])], length);
    this.reclaim(body);
    if (this.lent.size === 0) this.spare = [];
    return whole;
  }

  private reclaim(body: ReplyBody): void {
    const blocks = this.lent.get(body) ?? [];
    this.lent.delete(body);
    this.free += blocks.length;
    this.spare.push(...blocks);
  }
}

/**
 * Collects the body of a reply. Its chunks are copied, since keeping many small ones would cost far more than their
 * bytes.
 */
export class ReplyBody {
  /** True if the body lost its blocks to newer replies, so that only its start was kept. */
  isTruncated = false;
  private start: Buffer = NO_BYTES;
  /** The block that is being filled. */
  private block: Buffer = NO_BYTES;
  private length = 0;

  constructor(private readonly memory: ReplyMemory) {}

  append(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && !this.isTruncated;) {
      const filled = this.length % BLOCK_BYTES;
      if (this.length < BLOCK_BYTES) this.growStart(chunk.length);
      else if (filled === 0) this.block = this.memory.lend(this) ?? NO_BYTES;
      const copied = chunk.copy(this.block, filled, at);
      this.length += copied;
      at += copied;
    }
  }

  truncate(): void {
    this.isTruncated = true;
    this.length = BLOCK_BYTES;
    this.block = NO_BYTES;
  }

  /** Returns all that was kept. Call it once, after the last chunk. */
  end(): Buffer {
    if (this.length <= BLOCK_BYTES) return this.start.subarray(0, this.length);
    return this.memory.takeBack(this, this.start, this.length);
  }

  /** Most bodies are one small chunk, and get a buffer of just that size. */
  private growStart(more: number): void {
    if (this.start.length === BLOCK_BYTES) return;
    this.start = this.block = Buffer.concat(
      [this.start],
      this.length === 0 ? Math.min(more, BLOCK_BYTES) : BLOCK_BYTES,
    );
  }
}
