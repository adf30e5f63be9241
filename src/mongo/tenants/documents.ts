import type { Collection } from 'mongodb';
import type { Registration } from '../../domain/tenant/registration.js';
import type { Mongo } from '../mongo.js';

/**
 * A write may become visible long after its date was set, and an instance that polls by date would then miss it. So a
 * change is saved with this date in the far future, which every poll matches. The first instance that sees it sets the
 * real date.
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
  const { _id, format: _format, changedAt: _changedAt, ...registration } = document;
  return registration;
}
