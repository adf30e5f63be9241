import type {
  DestinationPage,
  DestinationView,
  PauseView,
  SourceView,
  StoresView,
  TiersView,
  TopicView,
} from '../api/types.js';
import { count, plural, sum } from '../format/numbers.js';
import { allOf } from '../format/sentence.js';
import { formatDuration } from '../format/time.js';
import type { Tone } from '../ui/tone.js';

/** A rebalance or a burst makes records a few seconds late, which is normal. */
const LATE_SECONDS = 10;
const MAX_NAMED_TENANTS = 3;
const NOTHING_IS_LOST = 'Callbacks wait while the workers can’t use it, and spend no attempt.';

/** The latest reply to a call, or why there is none. It has neither while that is not known yet. */
export interface Reading<Value> {
  value?: Value;
  error?: string;
}

export interface Evidence {
  stores: Reading<StoresView>;
  tiers: Reading<TiersView>;
  destinations: Reading<DestinationPage>;
  pause: Reading<PauseView>;
}

interface Verdict {
  tone: Tone;
  title: string;
  detail: string;
}

const CHECKING: Verdict = { tone: 'neutral', title: 'Checking…', detail: 'Waiting for callbackd’s answer.' };
const sentence = (text: string): string => text.replace(/\.?$/, '.');
const itsUs = (what: string, detail: string): Verdict => ({ tone: 'bad', title: `It’s us: ${what}`, detail });

/** One of callbackd's own topics, or a source's. */
export type ReadTopic = TopicView | SourceView;

export const isOverdue = (topic: ReadTopic): boolean => (topic.overdueSeconds ?? 0) >= LATE_SECONDS;
export const isUnread = (topic: ReadTopic): boolean => topic.overdueSeconds === null && (topic.waiting ?? 0) > 0;

export function mostOverdue({ requested, commands, items, sources }: TiersView): ReadTopic {
  return [commands, ...items, ...sources].reduce<ReadTopic>(
    (a, b) => ((b.overdueSeconds ?? 0) > (a.overdueSeconds ?? 0) ? b : a),
    requested,
  );
}

/**
 * Says whether a problem is callbackd's or the receivers'. Only overdue records count against callbackd, since records
 * in a tier are meant to wait. It is cleared only on current evidence of every kind.
 */
export function verdictOf({ stores, tiers, destinations, pause }: Evidence): Verdict {
  const outage = outageOf(stores);
  if (outage) return outage;
  const error = tiers.error ?? destinations.error ?? pause.error;
  if (error) return itsUs('callbackd can’t report its state', error);
  if (!stores.value || !tiers.value || !destinations.value || !pause.value) return CHECKING;

  const { theirs, ours } = destinations.value.faults;
  const areFailing = `${plural(theirs, 'destination')} ${theirs === 1 ? 'is' : 'are'} failing`;
  const besides = (verdict: Verdict, text: string | false): Verdict =>
    text ? { ...verdict, detail: `${verdict.detail} Besides, ${text}.` } : verdict;

  const own = pause.value.paused
    ? itsUs('all sending is paused', 'No callback is sent until someone resumes.')
    : (delayOf(tiers.value) ?? ownFaultOf(destinations.value));
  if (own) return besides(own, theirs > 0 && areFailing);

  const refused = `callbackd’s own settings refuse ${plural(ours, 'destination')}`;
  if (theirs > 0) {
    const names = tenantsOf(destinations.value, 'theirs');
    const detail = `Nothing is overdue on our side. Callbacks to ${names} are not being acknowledged.`;
    return besides({ tone: 'warning', title: `It’s them: ${areFailing}`, detail }, ours > 0 && refused);
  }
  if (ours > 0) {
    const names = tenantsOf(destinations.value, 'ours');
    const detail = `Callbacks to ${names} were not sent. Correct the URL, or allow it in the tenant’s hosts or networks.`;
    return { ...itsUs(refused, detail), tone: 'warning' };
  }
  return { tone: 'good', title: 'All is well', detail: 'Nothing is overdue, and no destination is failing.' };
}

function outageOf({ value, error }: Reading<StoresView>): Verdict | undefined {
  if (error) return itsUs('callbackd is not answering', 'It is stopped or hangs, or this browser can’t reach it.');
  const parts = Object.entries({ MongoDB: value?.mongodb, Kafka: value?.kafka }).filter(([, problem]) => problem);
  if (parts.length === 0) return undefined;
  const reasons = parts.map(([name, problem]) => sentence(`${name}: ${problem}`));
  const names = allOf(parts.map(([name]) => name));
  return itsUs(`${names} ${parts.length > 1 ? 'are' : 'is'} unavailable`, [...reasons, NOTHING_IS_LOST].join(' '));
}

function delayOf(tiers: TiersView): Verdict | undefined {
  const topics = [tiers.requested, tiers.commands, ...tiers.items, ...tiers.sources];
  if (tiers.workers === 0) {
    const waiting = sum(topics, (topic) => topic.waiting ?? 0);
    return itsUs(
      'no worker is running',
      `Nothing is being sent, and Kafka holds ${plural(waiting, 'record')}. Start a worker, or see in its log why it has stopped.`,
    );
  }
  const unreadable = tiers.sources.filter(({ problem }) => problem !== null);
  if (unreadable.length > 0) {
    const names = allOf(unreadable.map(({ name }) => name));
    const reasons = unreadable.map(({ name, problem }) => sentence(`For ${name}, ${problem}`));
    return itsUs(`the ${unreadable.length === 1 ? 'source' : 'sources'} ${names} can’t be read`, reasons.join(' '));
  }
  const worst = mostOverdue(tiers);
  if (isOverdue(worst)) {
    const lag = worst.waiting === null ? '' : `; its lag is ${count(worst.waiting)}`;
    return itsUs(
      `${'name' in worst ? `the source ${worst.name}` : 'callbackd'} is ${formatDuration(Math.round(worst.overdueSeconds ?? 0) * 1000)} behind`,
      `Records on ${worst.topic} are due and not handled${lag}. A slow receiver can’t cause this. Check Kafka, MongoDB and the workers’ CPU, or add a worker.`,
    );
  }
  const unread = topics.find(isUnread);
  const advice = 'That is normal for a few seconds while workers join or leave. If it lasts, run callbackd doctor.';
  return unread && itsUs(`no worker reads ${unread.topic}`, advice);
}

/** A worker can't send although it wants to, as when a secret can't be decrypted or the proxy is down. */
function ownFaultOf({ ownFaults }: DestinationPage): Verdict | undefined {
  if (ownFaults.length === 0) return undefined;
  return itsUs('callbackd can’t send some callbacks', `A worker says: ${ownFaults.join('; ')}.`);
}

/** The page holds only the first destinations, so it can't tell how many more tenants there are. */
function tenantsOf({ items, faults }: DestinationPage, fault: NonNullable<DestinationView['fault']>): string {
  const listed = items.filter((destination) => destination.fault === fault);
  const tenants = [...new Set(listed.map(({ tenant }) => tenant))].toSorted();
  if (listed.length === faults[fault] && tenants.length <= MAX_NAMED_TENANTS + 1) return allOf(tenants);
  const rest = listed.length < faults[fault] ? 'others' : `${tenants.length - MAX_NAMED_TENANTS} more`;
  return allOf([...tenants.slice(0, MAX_NAMED_TENANTS), rest]);
}
