import type { Collection } from 'mongodb';
import type { Registration } from '../../domain/tenant/registration.js';
import type { Mongo } from '../mongo.js';
import { type RegistrationDocument, registrationOf, registrationsOf, PENDING_DATE } from './documents.js';

/** How far the clocks of a replica set's members may differ without a change being missed at a fail-over. */
const SKEW_MS = 2000;

/** Follows the tenants by asking, which unlike a change stream also works on a MongoDB that is no replica set. */
export class TenantChanges {
  private readonly registrations: Collection<RegistrationDocument>;
  /** By MongoDB's clock: all that became visible before this has been read. */
  private readUpTo = 0;
  /** The last read found nothing, so moving `readUpTo` would spare none and the time need not be asked. */
  private quiet = false;

  constructor(private readonly mongo: Mongo) {
    this.registrations = registrationsOf(mongo);
  }

  /** Hands over all that changed since the last call, and some of it twice. One call at a time. */
  async read(learn: (registration: Registration) => void): Promise<void> {
    const now = this.quiet ? this.readUpTo : await this.mongo.now();
    const since = new Date(Math.min(now, this.readUpTo) - SKEW_MS);
    const unsettled: RegistrationDocument[] = [];
    // Newest first, so that a document that is settled meanwhile moves ahead of the cursor and not behind it.
    const changed = this.registrations.find({ changedAt: { $gte: since } }, { sort: { changedAt: -1 } });
    this.quiet = true;
    for await (const document of changed.batchSize(2000)) {
      this.quiet = false;
      learn(registrationOf(document));
      if (document.changedAt >= PENDING_DATE) unsettled.push(document);
    }
    await this.settle(unsettled);
    this.readUpTo = now;
  }

  private async settle(changes: RegistrationDocument[]): Promise<void> {
    if (changes.length === 0) return;
    const update = { $currentDate: { changedAt: true } } as const;
    await this.registrations.bulkWrite(
      changes.map(({ _id, revision }) => ({
        updateOne: { filter: { _id, revision, changedAt: PENDING_DATE }, update },
      })),
      { ordered: false, writeConcern: { w: 1 } },
    );
  }
}
