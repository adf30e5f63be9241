import { Problem } from '../../api/problem.js';
import { hashOfKey, type StoredKey } from '../../domain/access/stored-key.js';
import type { Clock } from '../../domain/ports.js';
import { MINUTE } from '../../domain/text/duration.js';
import type { KeyStore } from '../../mongo/access/keys.js';
import { sleep } from '../../runtime/clock.js';
import { repeat } from '../../runtime/repeat.js';

const POLL_EVERY_MS = 1000;
/** A revoked key must stop working within this time, so an older copy is not trusted. */
const TRUSTED_FOR_MS = 2000;
/** However many unknown keys arrive, MongoDB is asked no more often than this. */
const LEAST_INTERVAL_MS = 250;
const SAVE_USE_EVERY_MS = MINUTE;

/** A copy in memory of all stored keys, so that checking a key costs no query. */
export class KeyCache {
  private byHash = new Map<string, StoredKey>();
  private byId = new Map<string, StoredKey>();
  /** When the read that gave the copy began. */
  private copiedAt = -Infinity;
  private lastReadAt = -Infinity;
  private nextRead: Promise<void> | undefined;
  private readonly useSavedAt = new Map<string, number>();

  constructor(
    private readonly store: Pick<KeyStore, 'all' | 'markUsed'>,
    private readonly clock: Clock,
  ) {}

  get isEmpty(): boolean {
    return this.byId.size === 0;
  }

  /** Returns a function that stops it. A failed poll is not logged, as `/readyz` reports on MongoDB already. */
  poll(): () => void {
    return repeat(
      this.clock,
      POLL_EVERY_MS,
      () => this.read(),
      () => {},
    );
  }

  /** With `allowStale`, a key that is in the copy is returned however old the copy is. */
  withSecret(key: string, allowStale: boolean): Promise<StoredKey | undefined> {
    const hash = hashOfKey(key);
    return this.find(() => this.byHash.get(hash), allowStale);
  }

  withId(id: string, allowStale: boolean): Promise<StoredKey | undefined> {
    return this.find(() => this.byId.get(id), allowStale);
  }

  /** Nothing waits for the write, and a failed one is not repeated before the next is due. */
  markUsed({ id }: StoredKey): void {
    const now = this.clock.now();
    if (now - (this.useSavedAt.get(id) ?? -Infinity) < SAVE_USE_EVERY_MS) return;
    this.useSavedAt.set(id, now);
    this.store.markUsed(id, now).catch(() => {});
  }

  async read(): Promise<void> {
    const startedAt = (this.lastReadAt = this.clock.now());
    const keys = await this.store.all();
    if (startedAt < this.copiedAt) return;
    this.copiedAt = startedAt;
    this.byHash = new Map(keys.map((key) => [key.hash, key]));
    this.byId = new Map(keys.map((key) => [key.id, key]));
    for (const id of this.useSavedAt.keys()) if (!this.byId.has(id)) this.useSavedAt.delete(id);
  }

  private async find(lookUp: () => StoredKey | undefined, allowStale: boolean): Promise<StoredKey | undefined> {
    const known = lookUp();
    if (known && (allowStale || this.clock.now() - this.copiedAt < TRUSTED_FOR_MS)) return known;
    // An unknown key may have been created on another instance a moment ago. All who wait now share one read.
    this.nextRead ??= sleep(this.clock, Math.max(0, this.lastReadAt + LEAST_INTERVAL_MS - this.clock.now())).then(
      () => {
        this.nextRead = undefined;
        return this.read();
      },
    );
    await this.nextRead.catch(() => {
      throw new Problem(503, 'MongoDB is not answering, so the key could not be checked; try again shortly');
    });
    return lookUp();
  }
}
