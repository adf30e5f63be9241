import type { RecordRefused } from '../errors.js';
import { type OutgoingRecord, writeBatch } from '../record-batch/write.js';

/**
 * The records of one write that go to one partition, in order. A batch that the topic refuses is halved until it is
 * accepted or is a single record, so that no record is refused because of the others in its batch, or written twice.
 */
export class PartitionQueue {
  private readonly records: OutgoingRecord[] = [];
  private batchLength = Infinity;
  private isCompressing = false;

  /** A record that the topic refuses on its own is added to `refusals`. */
  constructor(private readonly refusals: Map<OutgoingRecord, RecordRefused>) {}

  get isEmpty(): boolean {
    return this.records.length === 0;
  }

  add(record: OutgoingRecord): void {
    this.records.push(record);
  }

  /** Encodes the batch to send next. Call `onResponse` before calling this again. */
  nextBatch(now: number): Buffer {
    this.batchLength = Math.min(this.batchLength, this.records.length);
    return writeBatch(this.records.slice(0, this.batchLength), now, { gzip: this.isCompressing });
  }

  /** `refusal` is undefined if the batch was written. */
  onResponse(refusal: RecordRefused | undefined): void {
    if (refusal && this.batchLength > 1) {
      this.batchLength = Math.ceil(this.batchLength / 2);
    } else if (refusal && this.records[0]!.mayCompress && !this.isCompressing) {
      this.isCompressing = true;
    } else {
      if (refusal) this.refusals.set(this.records[0]!, refusal);
      this.records.splice(0, this.batchLength);
      this.isCompressing = false;
    }
  }
}
