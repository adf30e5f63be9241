import type { Logger } from 'pino';
import type { Directory } from '../domain/ports.js';
import type { Removal } from '../domain/tenant/removal.js';
import type { Settings } from '../config/settings.js';
import { batched } from '../runtime/batcher.js';
import { systemClock } from '../runtime/clock.js';
import { repeat } from '../runtime/repeat.js';
import type { HttpRoute } from '../http/route.js';
import { PauseStore } from '../mongo/collections/pause.js';
import type { Mongo } from '../mongo/mongo.js';
import { TenantChanges } from '../mongo/tenants/changes.js';
import { TenantStore } from '../mongo/tenants/store.js';
import { reseal } from './reseal.js';
import { TenantCache } from './cache.js';
import { Vault } from './vault.js';

const POLL_INTERVAL_MS = 1000;

/** The cache of tenants and of the global pause, kept up to date from MongoDB. */
export class TenantDirectory extends TenantCache implements Directory<HttpRoute> {
  private readonly changes: TenantChanges;
  private readonly store: TenantStore;
  private readonly pauses: PauseStore;
  private stop: (() => void) | undefined;
  private closed = false;

  constructor(
    private readonly mongo: Mongo,
    { encryptionKey }: Pick<Settings, 'encryptionKey'>,
    private readonly logger: Logger,
  ) {
    super(new Vault(encryptionKey));
    this.changes = new TenantChanges(mongo);
    this.store = new TenantStore(mongo);
    this.pauses = new PauseStore(mongo);
  }

  /** Resolves once every tenant is loaded. It waits for as long as MongoDB is unavailable. */
  async start(): Promise<void> {
    const { store } = this;
    await this.mongo.retrying(() => store.prepare());
    await this.catchUp();
    if (this.closed) return;
    const failed = (err: unknown): void => {
      if (!this.closed) this.logger.error({ err }, 'reading tenants failed');
    };
    this.stop = repeat(systemClock, POLL_INTERVAL_MS, () => this.catchUp(), failed);
    this.mongo.retrying(() => reseal(store, this.vault, this.logger)).catch(failed);
  }

  catchUp(): Promise<void> {
    return this.read(undefined);
  }

  async settleRemoval(tenant: string, removal: Removal): Promise<void> {
    await this.mongo.retrying(() => this.store.settleRemoval(tenant, removal));
    await this.catchUp();
  }

  close(): void {
    this.closed = true;
    this.stop?.();
  }

  private readonly read = batched<undefined>(() =>
    this.mongo.retrying(async () => {
      this.globalPause = await this.pauses.load();
      await this.changes.read((registration) => this.apply(registration));
    }),
  );
}
