import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import type { AuditService } from './audit.service.js';

type Sent = { id: string; tenant: string };

/** Decides what the audit log keeps of requests that are handed in. */
export class SendAudit {
  constructor(private readonly audit: AuditService) {}

  /** Keys are how programs send, thousands of times a second and also while MongoDB is away, so they get no entry. */
  record(principal: Principal, requests: Sent[], send: () => Promise<void>): Promise<void> {
    return principal.kind === 'key' ? send() : this.audit.record(principal, sendEventOf(requests), send);
  }
}

function sendEventOf(requests: Sent[]): AuditEvent {
  const [first] = requests;
  return {
    action: 'callback.send',
    tenant: requests.every(({ tenant }) => tenant === first?.tenant) ? first?.tenant : undefined,
    target: first?.id,
    changes: changesBetween(undefined, { requests: requests.length }),
  };
}
