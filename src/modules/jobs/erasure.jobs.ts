import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { isAccepted } from '../../domain/callback/callback.js';
import { type Erasure, recheckAfterMs } from '../../domain/erasure/erasure.js';
import { HOUR } from '../../domain/text/duration.js';
import { eraseEnded } from '../../mongo/callbacks/erase.js';
import { loadCallbacks } from '../../mongo/callbacks/load.js';
import { ErasureStore } from '../../mongo/collections/erasures.js';
import { Mongo } from '../../mongo/mongo.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { Scheduler } from './scheduler.js';

const POLL_MS = 1000;

/** Has the leader carry out the erasures that were started through the API. */
@Injectable()
export class ErasureJobs implements OnModuleInit {
  constructor(
    @Inject(Scheduler) private readonly scheduler: Scheduler,
    @Inject(ErasureStore) private readonly store: ErasureStore,
    @Inject(Mongo) private readonly mongo: Mongo,
  ) {}

  onModuleInit(): void {
    this.scheduler.everyOnLeader(POLL_MS, () => this.run());
    this.scheduler.everyOnLeader(HOUR, () => this.store.deleteOrphanPages());
  }

  /** Takes a page of each erasure in turn, so that a buyer's erasure does not wait behind a large merchant's. */
  private async run(): Promise<void> {
    for (let hadWork = true; hadWork && this.scheduler.isLeader();) {
      hadWork = false;
      const startedAt = Date.now();
      for (const erasure of await this.store.underWay()) {
        if (await this.eraseNextPage(erasure).catch(this.scheduler.onError)) hadWork = true;
      }
      // Resting for as long as the work took leaves at least half of MongoDB's time to delivery.
      if (hadWork) await sleep(systemClock, Math.min(Date.now() - startedAt, POLL_MS));
    }
  }

  /** Returns false if no page is due. A page changes only after its callbacks are erased, so a crash repeats it. */
  private async eraseNextPage(erasure: Erasure): Promise<boolean> {
    const { mongo, store } = this;
    const page = await store.duePage(erasure.id, Date.now());
    if (page) {
      const loaded = await loadCallbacks(
        mongo,
        page.members.map(({ key }) => key),
      );
      // A callback that is missing has been deleted at the end of its retention.
      const callbacks = page.members.flatMap(({ key, stateId }) => {
        const callback = loaded.get(key);
        return callback?.stateId === stateId && isAccepted(callback) ? [callback] : [];
      });
      const open = (await eraseEnded(mongo, callbacks)).map(({ key, stateId }) => ({ key, stateId }));
      await store.keepOnly(page, open, Date.now() + recheckAfterMs(erasure, Date.now()));
    }
    // This is also done without a page, since a crash may have come just after the last one.
    await store.saveProgress(erasure);
    return page !== null;
  }
}
