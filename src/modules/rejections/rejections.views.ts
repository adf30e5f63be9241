import { maskText } from '../../domain/secrets/mask.js';
import type { RejectionView } from './rejections.schemas.js';
import type { ListedRejection } from './rejections.service.js';

/** A producer may have put a password in any field, and format 1 stored messages without masks. */
const masked = (text: string | undefined): string | null => (text === undefined ? null : maskText(text));

export function rejectionView(rejection: ListedRejection): RejectionView {
  const { reason, message, id, tenant, reference, type, key, topic, partition, offset, replacedBy = null } = rejection;
  return {
    eventId: rejection._id,
    reason,
    message: maskText(message),
    id: masked(id),
    tenant: masked(tenant),
    reference: masked(reference),
    type: masked(type),
    key: masked(key),
    replacedBy,
    erased: rejection.erased ?? false,
    source: rejection.source ?? null,
    topic,
    partition,
    offset,
    rejectedAt: rejection.rejectedAt.toISOString(),
  };
}
