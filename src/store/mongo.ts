import { type Db, MongoClient } from 'mongodb';
import type { Logger } from 'pino';
import { persist } from '../runtime/persist.js';

const COMPLAIN_EVERY_MS = 5000;

/** The one connection to MongoDB. Reads and writes are `majority`, on the primary. */
export class Mongo {
  readonly db: Db;
  private readonly client: MongoClient;
  private complainedAt = 0;
  private opened = false;
  private closed = false;

  constructor(
    url: string,
    private readonly logger: Logger,
  ) {
    this.client = new MongoClient(url, {
      appName: 'callbackd',
      writeConcern: { w: 'majority', wtimeoutMS: 10_000 },
      readConcern: { level: 'majority' },
      readPreference: 'primary',
      ignoreUndefined: true,
      // Every write here is safe to repeat and `patiently` repeats it, so the server need not keep a record of each.
      retryWrites: false,
      serverSelectionTimeoutMS: 3000,
      connectTimeoutMS: 5000,
      // Ends a call to a server that vanished without closing its sockets.
      socketTimeoutMS: 20_000,
    });
    this.db = this.client.db();
  }

  /** Repeats `call` for as long as MongoDB is away. For the path; a route that a person waits on should fail instead. */
  patiently<T>(call: () => Promise<T>): Promise<T> {
    return persist(this.opened ? call : () => this.open().then(call), (error) => {
      if (this.closed) throw error;
      if (Date.now() - this.complainedAt < COMPLAIN_EVERY_MS) return;
      this.complainedAt = Date.now();
      this.logger.warn({ error: String(error) }, 'waiting for MongoDB (CALLBACKD_MONGODB_URL)');
    });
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
