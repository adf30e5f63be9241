import { isParent } from '../../../src/domain/callback/callback.js';
import { expectationOf, stageOf } from '../../../src/domain/commands/expectation.js';
import { childKeys, keyOf } from '../../../src/domain/callback/ids.js';
import { endpointUrlHashOf } from '../../../src/domain/commands/new-url.js';
import { endpointUrl } from '../model/directory.js';
import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';

type Fields = Record<string, any>;

/** The callbacks that a command for this id acts on, as MongoDB has them now. */
function membersOf({ store }: World, { tenant, id }: Fields) {
  const named = store.callbacks.get(keyOf(tenant, id));
  if (!named?.accepted || named.state.stub) return undefined;
  if (!isParent(named.state)) return [{ id, state: named.state, endpoint: named.accepted.request.endpoint }];
  const { endpoints = [] } = named.state;
  return childKeys({ tenant, id }, endpoints).map((key, index) => ({
    id: `${id}~${endpoints[index]}`,
    state: store.callbacks.get(key)?.state,
    endpoint: undefined,
  }));
}

/**
 * A retry through the API. A script decides on it at once. A person looks at the callback, confirms at `at`, and
 * perhaps confirms again because the reply was lost.
 */
export function retryByOperator(world: World, at: number, retry: Fields, requestedAt: number) {
  const { chance, history, producer, time } = world;
  const isConfirmed = chance.of(0.6);
  const includeDelivered = chance.of(0.2);
  const commandId = `action-${at}-${retry.id}`;
  const url = chance.of(0.4) ? `http://once-${at}.example/` : undefined;

  let shown: ReturnType<typeof membersOf>;
  if (isConfirmed)
    time.at(Math.max(requestedAt, at - chance.scale(1, MINUTE)), () => (shown = membersOf(world, retry)));

  const call = () => {
    const members = membersOf(world, retry);
    const seen = isConfirmed ? shown : members;
    if (!members || !seen) return undefined;
    const confirmed = isConfirmed ? seen.map(({ state }) => stageOf(state)) : undefined;
    const states = members.map(({ state }) => state);
    const record = {
      ...retry,
      commandId,
      expected: expectationOf(states, { confirmed, includeDelivered }),
    };
    const [{ id, endpoint }] = members;
    if (url && id === retry.id) {
      const usual = endpoint && endpointUrl(history, retry.tenant, endpoint, time.now);
      Object.assign(record, { url, ...(usual ? { endpointUrlHash: endpointUrlHashOf(usual) } : { once: true }) });
    }
    const saw = Object.fromEntries(
      seen.map(({ id, state }) => [id, { round: state?.round ?? 1, status: state?.status ?? 'pending' }]),
    );
    return { record, notes: { caller: { saw, isConfirmed, includeDelivered } } };
  };
  producer.callApi(at, call);
  if (chance.of(0.3)) producer.callApi(at + chance.scale(1, MINUTE), call);
}

/** One seed in this many has the scenario below. */
export const SUPPORT_EVERY = 8;

/** Staff retry a tenant's fan-outs again and again, while attempts are in flight and the tenant's endpoints move. */
export function busySupport(world: World, tenant: string) {
  const { chance, history, producer } = world;
  const requestedAt = START + SECOND;
  history.tenants[tenant] = {
    endpoints: ['ledger', 'mail'],
    movedAt: START + chance.pick([20 * SECOND, 40 * SECOND, HOUR]),
  };
  for (const failures of [0, 1, 6]) {
    const script = { answers: Array<number>(failures).fill(500), delayMs: chance.pick([50, 8000]) };
    const { id } = producer.request(
      requestedAt,
      { tenant, endpoint: '*', delay: '5s', ladder: ['30s'], maxAttempts: 9 },
      script,
    );
    // One endpoint does not get it, so the fan-out ends partly delivered.
    producer.produce(requestedAt + 1, { action: 'cancel', tenant, id: `${id}~mail` });
    for (let left = 3; left > 0; left--) {
      const retry = { action: 'retry', tenant, id: chance.pick([id, `${id}~ledger`]) };
      retryByOperator(world, requestedAt + chance.between(SECOND, MINUTE), retry, requestedAt);
    }
  }
}
