import type { DestinationView, TiersView, TopicView } from '../api/types.js';
import { isFailing, worstFirst } from '../destinations/health.js';
import type { Tone } from '../ui/tone.js';
import { count, plural, sum } from '../format/numbers.js';
import { allOf } from '../format/sentence.js';
import { formatDuration } from '../format/time.js';

/** A rebalance or a burst makes records a few seconds late, which is normal. */
const LATE_SECONDS = 10;
const MAX_NAMED_TENANTS = 3;

export const isOverdue = (topic: TopicView): boolean => (topic.overdueSeconds ?? 0) >= LATE_SECONDS;
export const isUnread = (topic: TopicView): boolean => topic.overdueSeconds === null && topic.waiting > 0;

export function mostOverdue({ requested, commands, items }: TiersView): TopicView {
  return [commands, ...items].reduce((a, b) => ((b.overdueSeconds ?? 0) > (a.overdueSeconds ?? 0) ? b : a), requested);
}

interface Verdict {
  tone: Tone;
  title: string;
  detail: string;
}

/**
 * Says whether a problem is callbackd's or the receivers'. Only overdue records count against callbackd, since records
 * in a tier are meant to wait.
 */
export function verdictOf(tiers: TiersView, destinations: DestinationView[]): Verdict {
  const failing = worstFirst(destinations.filter(isFailing));
  const areFailing = `${plural(failing.length, 'destination')} ${failing.length === 1 ? 'is' : 'are'} failing`;
  const ours = ownProblemOf(tiers);
  if (ours)
    return { ...ours, tone: 'bad', detail: ours.detail + (failing.length > 0 ? ` Besides, ${areFailing}.` : '') };

  if (failing.length === 0) {
    return { tone: 'good', title: 'All is well', detail: 'Nothing is overdue, and no destination is failing.' };
  }
  const tenants = [...new Set(failing.map(({ tenant }) => tenant))];
  const names =
    tenants.length > MAX_NAMED_TENANTS + 1
      ? [...tenants.slice(0, MAX_NAMED_TENANTS), `${tenants.length - MAX_NAMED_TENANTS} more`]
      : tenants;
  return {
    tone: 'warning',
    title: `It’s them: ${areFailing}`,
    detail: `Nothing is overdue on our side. Callbacks to ${allOf(names)} are not being acknowledged.`,
  };
}

function ownProblemOf(tiers: TiersView): Omit<Verdict, 'tone'> | undefined {
  const topics = [tiers.requested, tiers.commands, ...tiers.items];
  if (tiers.workers === 0) {
    return {
      title: 'It’s us: no worker is running',
      detail: `Nothing is being sent, and Kafka holds ${plural(
        sum(topics, (topic) => topic.waiting),
        'record',
      )}. Start a worker, or see in its log why it has stopped.`,
    };
  }
  const worst = mostOverdue(tiers);
  if (isOverdue(worst)) {
    return {
      title: `It’s us: callbackd is ${formatDuration(Math.round(worst.overdueSeconds ?? 0) * 1000)} behind`,
      detail: `Records on ${worst.topic} are due and not handled; its lag is ${count(worst.waiting)}. A slow receiver can’t cause this. Check Kafka, MongoDB and the workers’ CPU, or add a worker.`,
    };
  }
  const unread = topics.find(isUnread);
  return (
    unread && {
      title: `It’s us: no worker reads ${unread.topic}`,
      detail: 'That is normal for a few seconds while workers join or leave. If it lasts, run callbackd doctor.',
    }
  );
}
