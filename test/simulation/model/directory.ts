import type { Addressee, Directory } from '../../../src/domain/ports.js';
import { nameOf } from '../../../src/domain/tenant/registration.js';
import { precedesRemoval } from '../../../src/domain/tenant/removal.js';
import type { World } from '../world.js';
import { pauseStateAt } from './pauses.js';
import type { Process } from './process.js';

export function endpointUrl({ tenants }: World['history'], tenant: string, endpoint: string, at: number) {
  return `http://${endpoint}.${tenant}.example/${at < (tenants[tenant]?.movedAt ?? Infinity) ? '' : 'moved'}`;
}

/** The tenants as one process knows them. It hears of a pause, a resume, a move or a removal up to 2 s late. */
export function directoryOf(world: World, process: Process): Directory {
  const { chance, history, pauses, removals, time } = world;
  const lagMs = chance.between(0, 2000);
  let caughtUpAt = 0;

  const knownUpTo = () => Math.max(time.now - lagMs, caughtUpAt);
  const knownRemovals = () => new Map([...removals].filter(([, { at }]) => at <= knownUpTo()));

  const pauseStateOf = (addressee: Addressee) => pauseStateAt(world, addressee, knownUpTo());
  const isPaused = (addressee: Addressee) => pauseStateOf(addressee).paused;
  return {
    get globalPause() {
      const known = knownUpTo();
      const pause = pauses.find(({ tenant, from, to }) => !tenant && from <= known && known < to);
      return pause && { since: pause.from, by: 'staff' };
    },
    isPaused,
    pauseStateOf,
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
        destination: newUrl || endpoint === undefined ? `${tenant} ${host}` : nameOf({ tenant, endpoint }),
        tenant,
        endpoint,
        url,
        host,
        paused: isPaused({ tenant, endpoint }),
        limits,
      };
    },
    policyOf: () => undefined,
    subscribers: (tenant) => history.tenants[tenant]?.endpoints ?? [],
    endpointCount: (tenant) => history.tenants[tenant]?.endpoints?.length ?? 0,
    catchUp: () => process.read('mongodb', () => time.now).then((at) => void (caughtUpAt = Math.max(caughtUpAt, at))),
  };
}
