import type { Directory } from '../../../src/domain/ports.js';
import { precedesRemoval } from '../../../src/domain/tenant/removal.js';
import type { World } from '../world.js';
import type { Process } from './process.js';

export function endpointUrl({ tenants }: World['history'], tenant: string, endpoint: string, at: number) {
  return `http://${endpoint}.${tenant}.example/${at < (tenants[tenant]?.movedAt ?? Infinity) ? '' : 'moved'}`;
}

/** The tenants as one process knows them. It hears of a pause, a resume, a move or a removal up to 2 s late. */
export function directoryOf({ chance, history, removals, time }: World, process: Process): Directory {
  const lagMs = chance.between(0, 2000);
  const pauses = history.faults.filter(({ kind }) => kind === 'pause');
  let caughtUpAt = 0;

  const knownUpTo = () => Math.max(time.now - lagMs, caughtUpAt);
  const knownRemovals = () => new Map([...removals].filter(([, { at }]) => at <= knownUpTo()));

  const isPaused: Directory['isPaused'] = ({ tenant }) => {
    const known = knownUpTo();
    return pauses.some((pause) => pause.tenant === tenant && pause.from <= known && known < pause.to);
  };
  return {
    isPaused,
    isTenantRemoved(accepted) {
      const removal = removals.get(accepted.request.tenant);
      return removal !== undefined && removal.at <= knownUpTo() && precedesRemoval(accepted, removal);
    },
    unsettledRemovals: () => new Map([...knownRemovals()].filter(([, { isSettled }]) => !isSettled)),
    settleRemoval: (_tenant, removal) => process.write('mongodb', () => void (removal.isSettled = true)),
    route({ tenant, endpoint, url: own }, newUrl) {
      const { ratePerSecond, concurrency, endpoints = [] } = history.tenants[tenant] ?? {};
      if (endpoint !== undefined && !endpoints.includes(endpoint)) return undefined;
      const url = newUrl ?? own ?? endpointUrl(history, tenant, endpoint!, knownUpTo());
      const host = url.split('/')[2];
      const limits = ratePerSecond || concurrency ? [{ key: tenant, ratePerSecond, concurrency }] : [];
      return {
        destination: `${tenant} ${newUrl ? host : (endpoint ?? host)}`,
        tenant,
        endpoint,
        url,
        host,
        paused: isPaused({ tenant }),
        limits,
      };
    },
    policyOf: () => undefined,
    subscribers: (tenant) => history.tenants[tenant]?.endpoints ?? [],
    endpointCount: (tenant) => history.tenants[tenant]?.endpoints?.length ?? 0,
    catchUp: () => process.read('mongodb', () => time.now).then((at) => void (caughtUpAt = Math.max(caughtUpAt, at))),
  };
}
