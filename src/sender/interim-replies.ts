const STATUS_AT = 'HTTP/1.1 '.length;
const FINAL = -1;
const LF = 0x0a;
const CR = 0x0d;
const DIGIT_0 = 0x30;
const DIGIT_1 = 0x31;
const DIGIT_2 = 0x32;

/** undici skips every 1xx reply but 100, on which it drops the connection. So each 100 is made a 102 as it comes in. */
export class InterimReplies {
  /** How far into a reply's head the next byte is. */
  private offset = FINAL;
  private lineIsEmpty = false;

  expect(): void {
    this.offset = 0;
  }

  rewrite(chunk: Buffer): void {
    for (let index = 0; index < chunk.length && this.offset !== FINAL; index++) {
      const byte = chunk[index];
      if (this.offset === STATUS_AT + 2 && byte === DIGIT_0) chunk[index] = DIGIT_2;

      if (this.offset === STATUS_AT && byte !== DIGIT_1) this.offset = FINAL;
      else if (byte === LF && this.lineIsEmpty) this.offset = 0;
      else if (this.offset > 0 || (byte !== CR && byte !== LF)) this.offset++;
      if (byte !== CR) this.lineIsEmpty = byte === LF;
    }
  }
}
