import { useQuery } from '@tanstack/react-query';
import { call } from '../api/client.js';
import type { ActivityView, DestinationPage, StoresView, TiersView } from '../api/types.js';
import type { Query } from '../links.js';
import { useNow } from '../ui/display/time.js';
import type { Reading } from './verdict.js';

const POLL_MS = 2000;
/** With the polling, a service that hangs is reported within 8 s. `/statusz` itself takes up to 3 s. */
const STATUS_TIMEOUT_MS = 6000;
const DATA_TIMEOUT_MS = 15_000;
/** An older reply says nothing of the present, as when a call hangs or the tab has been in the background. */
const OUTDATED_AFTER_MS = 12_000;

interface Options {
  query?: Query;
  pollMs?: number;
  timeoutMs?: number;
  priority?: RequestPriority;
  /** Turning it off also aborts the call that is under way. */
  enabled?: boolean;
}

/**
 * Polls like the queries of other pages, with one difference: a failure replaces the last reply. Those pages keep old
 * data on screen, but the overview is read as a statement of how things are now.
 */
function useReading<Reply>(path: string, options: Options): Reading<Reply> {
  const { query, pollMs = POLL_MS, timeoutMs = DATA_TIMEOUT_MS, priority, enabled = true } = options;
  const { data, dataUpdatedAt } = useQuery({
    queryKey: ['reading', path, query, enabled],
    queryFn: ({ signal }): Promise<Reading<Reply>> =>
      call<Reply>('GET', path, { query, signal, timeoutMs, priority }).then(
        (value) => ({ value }),
        (error: Error) => ({ error: error.message }),
      ),
    refetchInterval: pollMs,
    gcTime: 0,
    enabled,
  });
  const isOutdated = useNow() - dataUpdatedAt > OUTDATED_AFTER_MS;
  return !data || (isOutdated && !data.error) ? {} : data;
}

/**
 * A browser opens only six connections to a host. Calls that wait for a hung store would take them all, and keep the one
 * call that names that store from being made. So nothing is asked for that needs a store which is not answering.
 */
export function useReadings(window: string) {
  // The route is beside /v1.
  const stores = useReading<StoresView>('/../statusz', { timeoutMs: STATUS_TIMEOUT_MS, priority: 'high' });
  const enabled = stores.value?.mongodb === null;
  const tiers = useReading<TiersView>('/tiers', { enabled: enabled && !stores.value?.kafka });
  const destinations = useReading<DestinationPage>('/destinations', { enabled });
  const activity = useReading<ActivityView>('/activity', { query: { window }, pollMs: 5000, enabled });

  const withoutMongo = stores.error ?? (stores.value?.mongodb && 'MongoDB is unavailable.');
  const withoutEither = withoutMongo ?? (stores.value?.kafka && 'Kafka is unavailable.');
  return {
    stores,
    tiers: withoutEither ? { error: withoutEither } : tiers,
    destinations: withoutMongo ? { error: withoutMongo } : destinations,
    activity: withoutMongo ? { error: withoutMongo } : activity,
  };
}
