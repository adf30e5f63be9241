import { digest } from '../callback/ids.js';
import type { StoredHealth } from '../ports.js';
import { isEndpointItself } from '../tenant/registration.js';
import { HOUR } from '../text/duration.js';
import { isoTime } from '../text/iso-time.js';
import type { Disablement, PauseState } from './disablement.js';
import type { HealthEvent } from './health-event.js';
import { goneSince } from './health.js';
import { type Uptime, uptimeBetween } from './uptime.js';

// Decides when a destination's health is announced, and when an endpoint is disabled. A decision is stored with the
// health that it rests on, in one conditional write, and carried out afterwards. So each is made once, whatever crashes.

/** Another instance's acknowledgement has reached the store within this time. */
const SETTLED_AFTER_MS = 3000;
/** A resume has the endpoint reviewed at once, so this matters only if a resume crashes half-way. */
const REVIEW_DISABLED_EVERY_MS = HOUR;
/** While retries are late, the receiver may be well again without our knowing. Its notice is put off by this much. */
const REVIEW_WHEN_LATE_AFTER_MS = 5000;
/** While the topic is missing, a destination keeps this many of its latest events. */
const MAX_UNPUBLISHED = 10;

/** The settings of these names, in milliseconds. `disableAfter` is infinite for `never`. */
export interface HealthLimits {
  failingAfter: number;
  disableAfter: number;
  retention: number;
}

/** What has been decided about a destination. Only the leader changes it. */
export interface Notices {
  /** The start of the outage that has been announced, until its recovery has been. */
  announcedSince?: number;
  /** Oldest first. It is absent when there are none. */
  unpublished?: HealthEvent[];

  /** A disablement that may not be in the endpoint's registration yet. Its event waits until it is. */
  toDisable?: { disablement: Disablement; event: HealthEvent };
  /** A copy of what the registration says, for the list of destinations. */
  isDisabled?: true;
  /** Whether it has ever been disabled, so that its backlog must be sent gently. */
  wasDisabled?: true;

  /** No review can change anything before this time, or until there has been a later failure than this one. */
  notBefore?: number;
  awaitsFailureAfter?: number;
}

export interface Circumstances {
  now: number;
  limits: HealthLimits;
  uptime: Uptime;
  /** Undefined for an endpoint that has been removed. */
  pause: PauseState | undefined;
  open: number;
  /** Whether retries are being made on time. */
  isOnTime: boolean;
}

/** Returns when a review can next change something, if it ever can without a further attempt. */
export function nextReviewAt(stored: StoredHealth, limits: HealthLimits): number | undefined {
  const { health, notices = {} } = stored;
  const { countedSince, lastFailure } = health;
  if (notices.toDisable || hasRecovered(stored)) return 0;
  if (notices.isDisabled) return notices.notBefore ?? 0;
  if (countedSince === undefined || lastFailure?.at === notices.awaitsFailureAfter) return undefined;
  if (goneSince(health) !== undefined) return countedSince + SETTLED_AFTER_MS;
  const at = Math.max(countedSince + nextLimit(stored, notices, limits), notices.notBefore ?? 0);
  return at === Infinity ? undefined : at;
}

export function afterReview(stored: StoredHealth, circumstances: Circumstances): Notices {
  const { now, limits, uptime, pause, open, isOnTime } = circumstances;
  const { countedSince, failingSince, lastFailure } = stored.health;
  if (stored.notices?.toDisable || !lastFailure) return stored.notices ?? {};
  const eventOf = (type: HealthEvent['type'], since: number): HealthEvent => ({
    eventId: `evt_${digest(`${type} ${type === 'endpoint.disabled' ? now : since} ${stored.destination}`)}`,
    type,
    tenant: stored.tenant,
    endpoint: isEndpointItself(stored) ? stored.endpoint! : null,
    host: stored.host,
    failingSince: isoTime(since),
    lastError: lastFailure.error,
    lastStatusCode: lastFailure.statusCode ?? null,
    open,
    at: isoTime(now),
  });

  const isDisabled = (pause?.disabled && isEndpointItself(stored)) || undefined;
  let notices: Notices = { ...stored.notices, isDisabled, notBefore: undefined, awaitsFailureAfter: undefined };
  if (hasRecovered(stored)) {
    const recovered = eventOf('destination.recovered', notices.announcedSince!);
    notices = { ...withEvent(notices, recovered), announcedSince: undefined };
  }
  if (isDisabled) return { ...notices, notBefore: now + REVIEW_DISABLED_EVERY_MS };
  if (!pause || pause.paused || countedSince === undefined || failingSince === undefined) {
    return { ...notices, awaitsFailureAfter: lastFailure.at };
  }

  const { resumedAt = 0 } = pause;
  const from = Math.max(countedSince, resumedAt);
  const failingMs = uptimeBetween(uptime, from, now);
  const provenMs = uptimeBetween(uptime, from, lastFailure.at);

  // A callback that still waits for its retry is reason enough to tell the merchant. It is not enough to disable.
  if (notices.announcedSince === undefined && (open > 0 && isOnTime ? failingMs : provenMs) >= limits.failingAfter) {
    notices = { ...withEvent(notices, eventOf('destination.failing', failingSince)), announcedSince: failingSince };
  }

  const goneFrom = goneSince(stored.health);
  const isGone = goneFrom !== undefined && goneFrom > resumedAt;
  if (isGone && now < countedSince + SETTLED_AFTER_MS) return notices;
  if (isGone || (isEndpointItself(stored) && provenMs >= limits.disableAfter)) {
    const { error: lastError, statusCode: lastStatusCode } = lastFailure;
    // Whatever the clocks say, it must not seem to have been resumed already.
    const at = Math.max(now, resumedAt + 1);
    const disablement: Disablement = {
      reason: isGone ? 'gone' : 'failing',
      at,
      failingSince,
      lastError,
      lastStatusCode,
    };
    return { ...notices, toDisable: { disablement, event: eventOf('endpoint.disabled', failingSince) } };
  }

  if (notices.announcedSince === undefined && open > 0 && failingMs >= limits.failingAfter && goneFrom === undefined) {
    return { ...notices, notBefore: now + REVIEW_WHEN_LATE_AFTER_MS };
  }
  const remainingMs = nextLimit(stored, notices, limits) - failingMs;
  if (remainingMs <= 0 || goneFrom !== undefined) return { ...notices, awaitsFailureAfter: lastFailure.at };
  return remainingMs === Infinity ? notices : { ...notices, notBefore: now + remainingMs };
}

/** `tookEffect` is false if someone paused or removed the endpoint first. Nothing is announced then. */
export function afterDisabling({ toDisable, ...notices }: Notices, tookEffect: boolean): Notices {
  if (!toDisable || !tookEffect) return notices;
  return { ...withEvent(notices, toDisable.event), isDisabled: true, wasDisabled: true };
}

export function afterPublishing(notices: Notices, eventIds: string[]): Notices {
  const left = notices.unpublished?.filter(({ eventId }) => !eventIds.includes(eventId));
  return { ...notices, unpublished: left?.length ? left : undefined };
}

function withEvent(notices: Notices, event: HealthEvent): Notices {
  return { ...notices, unpublished: [...(notices.unpublished ?? []), event].slice(-MAX_UNPUBLISHED) };
}

function hasRecovered({ health, notices }: StoredHealth): boolean {
  const since = notices?.announcedSince;
  return since !== undefined && (health.failingSince === undefined || health.acknowledgedAt > since);
}

/** For how long the destination must have failed before there is anything more to do. */
function nextLimit(stored: StoredHealth, { announcedSince }: Notices, limits: HealthLimits): number {
  return Math.min(
    announcedSince === undefined ? limits.failingAfter : Infinity,
    isEndpointItself(stored) ? limits.disableAfter : Infinity,
  );
}
