import { Link } from 'react-router';
import { pathOf } from '../api/addressee.js';
import type { CallbackView } from '../api/types.js';
import { links } from '../links.js';
import { Notice } from '../ui/messages/notice.js';
import { Prose } from '../ui/display/prose.js';
import { useNow } from '../ui/display/time.js';
import { plural } from '../format/numbers.js';
import { sentence } from '../format/sentence.js';
import { formatTime, formatRelative } from '../format/time.js';
import { OBSTACLES } from './obstacles.js';
import { isOpen, TONES } from './status.js';

type Explanation = [title: string, detail?: string];

/** Explains the callback's status, in words that support staff can pass on to the merchant. */
export function StatusExplanation({ callback }: { callback: CallbackView }) {
  const now = useNow();
  const [title, detail] = isOpen(callback) ? explainOpen(callback, now) : explainEnded(callback);
  const last = callback.attempts.at(-1);
  const why = callback.status !== 'delivered' && last?.round === callback.round && last.detail;
  return (
    <Notice role="region" label="Where it stands" tone={TONES[callback.status]} title={title}>
      {why && (
        <p>
          The last attempt did not count: <Prose text={why} />.
        </p>
      )}
      {detail && <p>{sentence(detail)}</p>}
      <Remedy callback={callback} />
    </Notice>
  );
}

/** A link to the page where the callback's obstacle can be removed. */
function Remedy({ callback: { blockedBy, behind, tenant, endpoint } }: { callback: CallbackView }) {
  const link = (to: string, text: string) => (
    <p>
      <Link to={to}>{text}</Link>
    </p>
  );
  if (blockedBy === 'tenant_paused') return link(links.tenant(tenant), 'Open the tenant to resume it');
  if (endpoint && (blockedBy === 'endpoint_paused' || blockedBy === 'endpoint_disabled')) {
    return link(pathOf({ tenant, endpoint }), 'Open the endpoint to resume it');
  }
  return behind && link(links.callback({ id: behind, tenant }), `Open ${behind}, which has the turn`);
}

function explainOpen({ waitingFor, blockedBy, nextAttemptAt, roundAttempts }: CallbackView, now: number): Explanation {
  if (waitingFor === 'reply' && !blockedBy) return ['An attempt is in flight'];
  const aheadMs = Date.parse(nextAttemptAt ?? '') - now;
  const isAhead = aheadMs >= 1000;
  const due = `The ${roundAttempts === 0 ? 'first' : 'next'} attempt is due ${isAhead ? formatRelative(aheadMs) : 'now'}`;
  if (!blockedBy) return [due];
  // A destination may well have recovered by the time that the attempt is due.
  return isAhead && blockedBy.startsWith('destination') ? [due, OBSTACLES[blockedBy][1]] : OBSTACLES[blockedBy];
}

function explainEnded({
  status,
  reason,
  roundAttempts,
  lastStatusCode,
  expiresAt,
  finishedAt,
  type,
}: CallbackView): Explanation {
  const when = formatTime(finishedAt ?? '', { zone: true });
  if (status === 'delivered') {
    return [`Delivered on attempt ${roundAttempts}`, `the receiver acknowledged it with ${lastStatusCode} on ${when}`];
  }
  if (status === 'cancelled') return ['Cancelled', `a command ended it on ${when}`];
  if (status === 'expired' && !(Date.parse(expiresAt ?? '') <= Date.parse(finishedAt ?? ''))) {
    return ['Expired unsent', 'its endpoint stayed disabled for the whole retention period'];
  }
  if (status === 'expired') return ['Expired before it was acknowledged', 'no attempt may start after its expiry'];
  if (status === 'unrouted') return ['Not sent', `no endpoint of the tenant subscribed to ${type ?? 'it'}`];
  const failures: Record<NonNullable<typeof reason>, Explanation> = {
    exhausted: [`Gave up after ${plural(roundAttempts, 'attempt')}`],
    gone: [`Gave up: the receiver answered ${lastStatusCode}`, 'the policy takes that status as “stop sending”'],
    blocked_address: ['Not sent: the address may not be called'],
    unreachable: ['Gave up: the destination stayed down', 'it was down for as long as all attempts would have taken'],
    endpoint_removed: ['Gave up: its endpoint was removed'],
    tenant_removed: ['Gave up: its tenant was removed', 'it can’t be sent again'],
  };
  return failures[reason ?? 'exhausted'];
}
