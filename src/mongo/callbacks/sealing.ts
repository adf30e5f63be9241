import { openCallback, sealAccepted, type Sealer, sealUrl } from '../../domain/secrets/credentials.js';
import type { Store } from '../../domain/ports.js';

/** `store`, with credentials encrypted on their way in and opened on their way out. */
export function sealing(store: Store, sealer: Sealer): Store {
  return {
    insert: (key, accepted, state) => store.insert(key, accepted && sealAccepted(accepted, key, sealer), state),
    load: (key, priority) => store.load(key, priority).then((stored) => stored && openCallback(stored, sealer)),
    save: (callback, next, attempt) => store.save(callback, sealUrl(next, callback.key, sealer), attempt),
    fill: (stub, accepted, next) => store.fill(stub, sealAccepted(accepted, stub.key, sealer), next),
    body: (callback) => store.body(callback),
    logAttempt: (callback, attempt) => store.logAttempt(callback, attempt),
    expose: (callback) => store.expose(callback),
    clearCause: (callback) => store.clearCause(callback),
    dropState: (stateId) => store.dropState(stateId),
  };
}
