import type { DestinationView } from './destinations.schemas.js';
import { isoOrNull } from '../../api/fields.js';
import type { DestinationStatus } from './destinations.service.js';
import { disablementView } from './disablement.view.js';

export function destinationView({
  tenant,
  endpoint,
  host,
  health,
  state,
  fault,
  paused,
  disabled,
  open,
  report,
}: DestinationStatus): DestinationView {
  return {
    tenant,
    endpoint: endpoint ?? null,
    host: report?.host ?? host,
    state,
    fault: fault ?? null,
    ownFault: report?.ownFault ?? null,
    paused,
    disabled: disablementView(disabled),
    open,
    breaker: health.downSince === undefined ? 'closed' : 'open',
    inFlight: report?.inFlight ?? 0,
    limit: report?.limit ?? 0,
    attempts: report?.attempts ?? 0,
    failures: report?.failures ?? 0,
    deferred: report?.deferred ?? 0,
    latencyMs: report?.latencyMs ?? null,
    lastError: health.lastFailure?.error ?? null,
    lastStatusCode: health.lastFailure?.statusCode ?? null,
    failingSince: isoOrNull(health.failingSince),
  };
}
