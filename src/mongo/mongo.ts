import { type Db, MongoClient } from 'mongodb';
import type { Logger } from 'pino';
import { WaitLogger } from '../runtime/wait-logger.js';
import { retryForever } from '../runtime/retry-forever.js';
import { FailureStreak } from '../runtime/failure-streak.js';
import { patchDriver } from './driver/patch.js';

patchDriver();

/** The one connection to MongoDB. Reads and writes are `majority`, on the primary. */
export class Mongo {
  readonly db: Db;
  private readonly client: MongoClient;
  private readonly complaints: WaitLogger;
  /** One for each patient call that has failed and is being repeated. */
  private readonly troubles = new Set<FailureStreak>();
  private opened = false;
  private closed = false;

  constructor(url: string, logger: Logger) {
    this.complaints = new WaitLogger(logger, explain);
    this.client = new MongoClient(url, {
      appName: 'callbackd',
      writeConcern: { w: 'majority', wtimeoutMS: 10_000 },
      // Under this name, since the URL's own `readConcernLevel` would override a `readConcern`.
      readConcernLevel: 'majority',
      readPreference: 'primary',
      ignoreUndefined: true,
      // `retrying` repeats the path's writes, which is safe, so the server need not keep a record of each.
      retryWrites: false,
      serverSelectionTimeoutMS: 3000,
      connectTimeoutMS: 5000,
      // Ends a call to a server that vanished without closing its sockets.
      socketTimeoutMS: 20_000,
    });
    this.db = this.client.db();
  }

  /**
   * Repeats `call` until it succeeds, whether MongoDB is away or refuses it, since nothing on the path may be lost.
   * A route that a person waits on should fail instead.
   */
  retrying<T>(call: () => Promise<T>): Promise<T> {
    const trouble = new FailureStreak(explain);
    return retryForever(this.opened ? call : () => this.open().then(call), (error) => {
      if (this.closed) throw error;
      trouble.record(error);
      this.troubles.add(trouble);
      this.complaints.waitingFor('MongoDB (CALLBACKD_MONGODB_URL)', error);
    }).finally(() => this.troubles.delete(trouble));
  }

  /** Why a patient call has been failing for some seconds. A server that refuses a write still answers a ping. */
  problem(): string | undefined {
    return Array.from(this.troubles, (trouble) => trouble.persistentReason()).find(Boolean);
  }

  /** Rejects with the reason if there is no primary to talk to. */
  async ping(): Promise<void> {
    await this.open();
    await this.db.command({ ping: 1 }, { timeoutMS: 2000 });
  }

  /** The server's clock, which retention goes by. */
  async now(): Promise<number> {
    const { localTime } = (await this.db.command({ hello: 1 })) as { localTime: Date };
    return localTime.getTime();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.client.close();
  }

  /** The driver connects by itself at the first call, but if that fails it never tries again. */
  private async open(): Promise<void> {
    if (this.opened || this.closed) return;
    await this.client.connect();
    this.opened = true;
  }
}

/** Without the command or the document that a refusal goes on to quote. */
function explain(error: unknown): string {
  return String(error).replace(/\s*\{[^]*/, '');
}
