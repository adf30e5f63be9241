import { type Db, MongoClient, type MongoClientOptions } from 'mongodb';
import type { Logger } from 'pino';
import { WaitLogger } from '../runtime/wait-logger.js';
import { retryForever } from '../runtime/retry-forever.js';
import { FailureStreak } from '../runtime/failure-streak.js';
import { patchDriver } from './driver/patch.js';

patchDriver();

/** The process's client for MongoDB. Reads and writes use `majority`, on the primary. */
export class Mongo {
  readonly db: Db;
  private readonly client: MongoClient;
  private readonly waitLogger: WaitLogger;
  /** One for each call in `retrying` that has failed and is being retried. */
  private readonly failingCalls = new Set<FailureStreak>();
  private hello?: { msg?: string };
  private opened = false;
  private closed = false;

  constructor(url: string, logger: Logger, options?: Pick<MongoClientOptions, 'socketTimeoutMS'>) {
    this.waitLogger = new WaitLogger(logger, explain);
    this.client = new MongoClient(url, {
      appName: 'callbackd',
      writeConcern: { w: 'majority', wtimeoutMS: 10_000 },
      // The option `readConcern` would be overridden by a `readConcernLevel` in the URL. This one is not.
      readConcernLevel: 'majority',
      readPreference: 'primary',
      ignoreUndefined: true,
      // The writes of delivery are idempotent and `retrying` repeats them, so the server need not keep a record of
      // each.
      retryWrites: false,
      serverSelectionTimeoutMS: 3000,
      connectTimeoutMS: 5000,
      // Ends a call to a server that vanished without closing its sockets.
      socketTimeoutMS: 20_000,
      ...options,
    });
    this.db = this.client.db();
  }

  /**
   * Repeats `call` until it succeeds, whether MongoDB is unreachable or refuses it, because delivery must not lose a
   * write. Don't use it for an API call, which should fail rather than hang.
   */
  retrying<T>(call: () => Promise<T>): Promise<T> {
    const failures = new FailureStreak(explain);
    return retryForever(this.opened ? call : () => this.open().then(call), (error) => {
      if (this.closed) throw error;
      failures.record(error);
      this.failingCalls.add(failures);
      this.waitLogger.waitingFor('MongoDB (CALLBACKD_MONGODB_URL)', error);
    }).finally(() => this.failingCalls.delete(failures));
  }

  /**
   * Why a call in `retrying` has been failing for some seconds. `ping` would miss a server that only refuses writes.
   */
  problem(): string | undefined {
    return Array.from(this.failingCalls, (failures) => failures.persistentReason()).find(Boolean);
  }

  /** Rejects with the reason if there is no primary to talk to. */
  async ping(): Promise<void> {
    await this.open();
    await this.db.command({ ping: 1 }, { timeoutMS: 2000 });
  }

  /** The time by the server's clock, which retention is measured with. */
  async now(): Promise<number> {
    const { localTime } = (await this.db.command({ hello: 1 })) as { localTime: Date };
    return localTime.getTime();
  }

  /** Whether the server is a sharded cluster's router (`mongos`). It is asked only once. */
  async isRouter(): Promise<boolean> {
    this.hello ??= await this.db.command({ hello: 1 });
    return this.hello.msg === 'isdbgrid';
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

/** Leaves out the command or document that the server's error quotes, since that may hold a secret. */
function explain(error: unknown): string {
  return String(error).replace(/\s*\{[^]*/, '');
}
