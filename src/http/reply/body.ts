/** Every reply may hold one block of its own, which is more than is ever stored of it. */
const BLOCK_BYTES = 16 * 1024;
const SHARED_BYTES = 64 * 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

/**
 * The blocks that large replies share while they are read. When they run out, the reply that has held some for longest
 * is cut short. That one has most likely stalled, and will then time out with no need of its body.
 */
export class ReplyMemory {
  /** The blocks of each body, the oldest body first. */
  private readonly lent = new Map<ReplyBody, Buffer[]>();
  /** Blocks are used again while any are lent, so that a flood of replies allocates them once. */
  private spare: Buffer[] = [];
  private free: number;

  constructor(bytes = SHARED_BYTES) {
    this.free = Math.floor(bytes / BLOCK_BYTES);
  }

  /** One more block for `body`. Nothing if `body` is itself the one that has to be cut short. */
  lend(body: ReplyBody): Buffer | undefined {
    if (this.free === 0) {
      const [oldest = body] = this.lent.keys();
      this.reclaim(oldest);
      oldest.cutShort();
      if (oldest === body) return undefined;
    }
    this.free--;
    const block = this.spare.pop() ?? Buffer.allocUnsafeSlow(BLOCK_BYTES);
    const blocks = this.lent.get(body);
    if (blocks) blocks.push(block);
    else this.lent.set(body, [block]);
    return block;
  }

  /** Takes back the blocks of a body that has ended, and returns the whole body: `start` and then those, `length` bytes in all. */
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

/** The body of a reply while it is read. Its pieces are copied, since many small ones would cost far more than their bytes. */
export class ReplyBody {
  /** It gave way to newer replies, and only its start was kept. */
  isCutShort = false;
  private start: Buffer = NO_BYTES;
  /** The block that is being filled. */
  private block: Buffer = NO_BYTES;
  private length = 0;

  constructor(private readonly memory: ReplyMemory) {}

  append(piece: Buffer): void {
    for (let at = 0; at < piece.length && !this.isCutShort;) {
      const filled = this.length % BLOCK_BYTES;
      if (this.length < BLOCK_BYTES) this.growStart(piece.length);
      else if (filled === 0) this.block = this.memory.lend(this) ?? NO_BYTES;
      const copied = piece.copy(this.block, filled, at);
      this.length += copied;
      at += copied;
    }
  }

  cutShort(): void {
    this.isCutShort = true;
    this.length = BLOCK_BYTES;
    this.block = NO_BYTES;
  }

  /** All that was kept. Call it once, when no more will come. */
  end(): Buffer {
    if (this.length <= BLOCK_BYTES) return this.start.subarray(0, this.length);
    return this.memory.takeBack(this, this.start, this.length);
  }

  /** Most bodies are one small piece, and get just the room for that. */
  private growStart(more: number): void {
    if (this.start.length === BLOCK_BYTES) return;
    this.start = this.block = Buffer.concat(
      [this.start],
      this.length === 0 ? Math.min(more, BLOCK_BYTES) : BLOCK_BYTES,
    );
  }
}
