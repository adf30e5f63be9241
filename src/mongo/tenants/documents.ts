import type { Collection } from 'mongodb';
import type { Registration } from '../../domain/tenant/registration.js';
import type { Mongo } from '../mongo.js';

/**
 * A change may become visible long after it was dated, and a reader that goes by the date would then miss it. So it is
 * saved with this date, which every reader picks up, and gets its real one from the first reader that sees it.
 */
export const PENDING_DATE = new Date('9999-01-01T00:00:00Z');

/** Tenants and endpoints share one collection, so that one query finds every change. */
export interface RegistrationDocument extends Registration {
  _id: string;
  format: number;
  /** By MongoDB's clock. */
  changedAt: Date;
}

export function registrationsOf(mongo: Mongo): Collection<RegistrationDocument> {
  return mongo.db.collection('tenants');
}

export function registrationOf(document: RegistrationDocument): Registration {
  const { tenant, endpoint, revision, shown, sealed, paused, createdAt, updatedAt, removed, removal } = document;
  return { tenant, endpoint, revision, shown, sealed, paused, createdAt, updatedAt, removed, removal };
}
