import type { Receiver, Received } from '../../../support/receiver.js';
import type { Service } from '../../../support/service.js';
import { until } from '../../../support/until.js';

/** Produces `count` similar requests, numbered from 0, each with the path `/name/number`. */
export async function produceBatch(
  service: Service,
  receiver: Receiver,
  name: string,
  count: number,
  fields: Record<string, unknown> = {},
) {
  const at = Date.now();
  const records = Array.from({ length: count }, (_, number) => ({
    id: `${name}-${number}`,
    url: receiver.url(`/${name}/${number}`),
    body: { number },
    ...fields,
  }));
  await service.produce(...records);
  const ids = new Set(records.map(({ id }) => id));
  const received = () => receiver.requests.filter(({ path }) => path.startsWith(`/${name}/`));
  const outcomes = () => service.outcomes.filter(({ id }) => ids.has(id));

  return {
    at,
    received,
    outcomes,
    /** Waits until each request has an outcome, and returns the history for `expectGuarantees`. */
    async ended() {
      const haveEnded = () => new Set(outcomes().map(({ id }) => id)).size === count;
      await until(haveEnded, { what: `the outcomes of ${name}`, timeoutMs: 80_000 });
      const produced = records.map((record) => ({ at, record }));
      return { produced, received: received(), outcomes: outcomes(), slackMs: 30_000 };
    },
  };
}

export const numberOf = ({ path }: Received) => Number(path.split('/')[2]);

/** Returns the largest number of requests that were in flight at one moment. */
export function maxInFlight(requests: Received[]) {
  const openAt = (moment: number) =>
    requests.filter(({ at, answeredAt = Infinity }) => at <= moment && moment < answeredAt);
  return Math.max(...requests.map(({ at }) => openAt(at).length));
}
