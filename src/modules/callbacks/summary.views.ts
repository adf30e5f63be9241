import { type AcceptedCallback, isOpen, type State } from '../../domain/callback/callback.js';
import { webhookIdOf } from '../../domain/callback/ids.js';
import type { ListedCallback } from '../../mongo/search/callbacks.js';
import type { CallbackSummary } from './callbacks.schemas.js';
import { iso, isoOrNull } from '../../api/views/time.js';

export function listed({ key, accepted: { request, requestedAt }, state }: AcceptedCallback): ListedCallback {
  const { tenant, id, reference, type } = request;
  return { key, tenant, id, reference, type, requestedAt, state };
}

export function summaryView({ key, tenant, id, reference, type, requestedAt, state }: ListedCallback): CallbackSummary {
  const isTimed = isOpen(state) && !state.claimed && !state.parked;
  return {
    id,
    tenant,
    webhookId: webhookIdOf(key),
    reference: reference ?? null,
    type: type ?? null,
    host: state.host ?? null,
    status: state.status,
    reason: state.reason ?? null,
    waitingFor: waitingFor(state),
    round: state.round,
    roundAttempts: state.attempts,
    totalAttempts: state.totalAttempts,
    lastStatusCode: state.last?.statusCode ?? null,
    lastError: state.last?.error ?? null,
    requestedAt: iso(requestedAt),
    nextAttemptAt: isTimed ? isoOrNull(state.dueAt) : null,
    finishedAt: isoOrNull(state.finishedAt),
    erased: state.erased ?? false,
  };
}

function waitingFor({ claimed, parked }: State): CallbackSummary['waitingFor'] {
  if (claimed) return 'reply';
  return parked === 'pause' ? 'resume' : (parked ?? null);
}
