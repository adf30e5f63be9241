import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { ENVIRONMENT_KEY_PREFIX } from '../../domain/access/stored-key.js';
import { HOUR } from '../../domain/text/duration.js';
import type { AuditService } from './audit.service.js';

/** A key of the environment may be a person's or a program's. This many calls are more than a person makes. */
const ENVIRONMENT_KEY_CALLS_PER_HOUR = 60;

type Sent = { id: string; tenant: string };

/**
 * Decides what the audit log keeps of requests that are handed in. A person's call has an entry, like any change. A
 * program makes thousands of calls a second, also while MongoDB is away, so it has one entry for each hour.
 */
export class SendAudit {
  private hour = 0;
  /** By the key's name. */
  private readonly callsThisHour = new Map<string, number>();

  constructor(private readonly audit: AuditService) {}

  record(principal: Principal, requests: Sent[], send: () => Promise<void>): Promise<void> {
    const recordedCalls = recordedCallsPerHour(principal);
    if (recordedCalls === Infinity) return this.audit.record(principal, sendEventOf(requests), send);

    const call = this.count(principal);
    if (call <= recordedCalls) return this.audit.recordEventually(principal, sendEventOf(requests), send);
    if (call === recordedCalls + 1) {
      const changes = changesBetween(undefined, { until: new Date((this.hour + 1) * HOUR) });
      // The entry covers the whole hour, so it must stay whatever becomes of this one call.
      void this.audit.recordEventually(principal, { action: 'callback.stream', changes }, () => Promise.resolve());
    }
    return send();
  }

  /** Returns which of the key's calls in this hour it is, from 1. */
  private count({ name }: Principal): number {
    const hour = Math.floor(Date.now() / HOUR);
    if (hour !== this.hour) this.callsThisHour.clear();
    this.hour = hour;
    const call = (this.callsThisHour.get(name) ?? 0) + 1;
    this.callsThisHour.set(name, call);
    return call;
  }
}

function recordedCallsPerHour({ kind, name, role }: Principal): number {
  if (role === 'send') return 0;
  return kind === 'key' && name.startsWith(ENVIRONMENT_KEY_PREFIX) ? ENVIRONMENT_KEY_CALLS_PER_HOUR : Infinity;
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
