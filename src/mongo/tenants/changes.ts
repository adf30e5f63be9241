import type { Collection } from 'mongodb';
import type { Registration } from '../../domain/tenant/registration.js';
import type { Mongo } from '../mongo.js';
import { type RegistrationDocument, registrationOf, registrationsOf, PENDING_DATE } from './documents.js';

/** How far the clocks of a replica set's members may differ without a change being missed at a fail-over. */
const SKEW_MS = 2000;

/** Polls for changes to tenants and endpoints. Unlike a change stream, that also works on a standalone MongoDB. */
export class TenantChanges {
  private readonly registrations: Collection<RegistrationDocument>;
  /** Every change that became visible before this time, by MongoDB's clock, has been read. */
  private readUpTo = 0;
  /**
   * If the last poll found nothing, advancing `readUpTo` would not shorten the next, so the server's time is not asked
   * for.
   */
  private wasLastPollEmpty = false;

  constructor(private readonly mongo: Mongo) {
    this.registrations = registrationsOf(mongo);
  }

  /**
   * Calls `onChange` with everything that has changed since the last call, some of it again. Calls must not overlap.
   */
  async read(onChange: (registration: Registration) => void): Promise<void> {
    const now = this.wasLastPollEmpty ? this.readUpTo : await this.mongo.now();
    const since = new Date(Math.min(now, this.readUpTo) - SKEW_MS);
    const undated: RegistrationDocument[] = [];
    // Newest first, so that a document that gets its real date meanwhile moves ahead of the cursor and not behind it.
    const changed = this.registrations.find({ changedAt: { $gte: since } }, { sort: { changedAt: -1 } });
    this.wasLastPollEmpty = true;
    for await (const document of changed.batchSize(2000)) {
      this.wasLastPollEmpty = false;
      onChange(registrationOf(document));
      if (document.changedAt >= PENDING_DATE) undated.push(document);
    }
    await this.setRealDates(undated);
    this.readUpTo = now;
  }

  private async setRealDates(changes: RegistrationDocument[]): Promise<void> {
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
