import type { RejectionDocument } from '../../mongo/collections/rejections.js';
import type { RejectionView } from './rejections.schemas.js';

export function rejectionView(rejection: RejectionDocument): RejectionView {
  const { reason, message, id = null, tenant = null, reference = null, type = null, partition, offset } = rejection;
  return {
    eventId: rejection._id,
    reason,
    message,
    id,
    tenant,
    reference,
    type,
    source: rejection.source ?? null,
    topic: rejection.topic,
    partition,
    offset,
    rejectedAt: rejection.rejectedAt.toISOString(),
  };
}
