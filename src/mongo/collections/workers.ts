import type { Collection } from 'mongodb';
import type { SourceStatus } from '../../contract/sources/source.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

export const REPORT_EVERY_MS = 2000;
const STALE_AFTER_MS = 5 * REPORT_EVERY_MS;

/** What each worker shares, through MongoDB, with the other workers and the API. */
export interface WorkerReport {
  /** For each topic that it reads, named without the prefix: how long its oldest unhandled record has been due. */
  overdue: { topic: string; seconds: number }[];
  /** Absent from the reports of the previous release. */
  sources?: SourceStatus[];
  /** The destinations that fail most on this worker, and its busiest. */
  destinations: DestinationReport[];
}

interface WorkerDocument extends WorkerReport {
  _id: string;
  format: number;
  reportedAt: Date;
}

export class WorkerStore {
  private readonly workers: Collection<WorkerDocument>;

  constructor(mongo: Mongo) {
    this.workers = mongo.db.collection('workers');
  }

  async prepare(): Promise<void> {
    await this.workers.createIndex({ reportedAt: 1 }, { expireAfterSeconds: 3600 });
  }

  async report(worker: string, report: WorkerReport): Promise<void> {
    await this.workers.updateOne(
      { _id: worker },
      { $set: { format: FORMAT, ...report }, $currentDate: { reportedAt: true } },
      { upsert: true },
    );
  }

  /** The reports of the workers that are alive, by MongoDB's clock. */
  reports(): Promise<(WorkerReport & { format: number })[]> {
    return this.workers.find({ $expr: { $gt: ['$reportedAt', { $subtract: ['$$NOW', STALE_AFTER_MS] }] } }).toArray();
  }
}
