import { type Disablement, disablingOf, type PauseState } from '../../../src/domain/destination/disablement.js';
import type { Addressee } from '../../../src/domain/ports.js';
import type { Fault } from '../../support/guarantees/judge.js';
import { MINUTE, SECOND } from '../time.js';
import type { World } from '../world.js';

/** What an addressee's registration, its tenant's and the global pause said together at a given time. */
export function pauseStateAt({ pauses }: World, { tenant, endpoint }: Addressee, at: number): PauseState {
  const state: PauseState = { paused: false, resumedAt: 0 };
  for (const pause of pauses) {
    if ((pause.tenant ?? tenant) !== tenant || (pause.endpoint ?? endpoint) !== endpoint || pause.from > at) continue;
    if (at < pause.to) [state.paused, state.disabled] = [true, state.disabled ?? pause.disabled];
    else if (pause.tenant) state.resumedAt = Math.max(state.resumedAt!, pause.to, pause.disabled?.at ?? 0);
  }
  return state;
}

/** Has the pause end as the API ends it. */
export function schedulePause({ backlogs, pauses, store, time }: World, pause: Fault) {
  pauses.push(pause);
  time.at(pause.to, () => {
    backlogs.makeDue(pause.tenant);
    for (const stored of store.health.values()) {
      if (stored.tenant !== pause.tenant || !stored.notices?.isDisabled) continue;
      store.saveHealth({
        ...stored,
        notices: { ...stored.notices, notBefore: undefined },
        revision: stored.revision + 1,
      });
    }
  });
}

/** The merchant resumes the endpoint after a while, whether or not its receiver has been fixed. */
export function disable(world: World, { tenant, endpoint }: Addressee, disabled: Disablement): boolean {
  const { chance, history, time } = world;
  const ownPauses = world.pauses.filter((pause) => pause.tenant === tenant && pause.endpoint === endpoint);
  const disabling = disablingOf(pauseStateAt({ pauses: ownPauses } as World, { tenant, endpoint }, time.now), disabled);
  if (disabling !== 'due') return disabling === 'done';
  const outlastsRetention = history.health.limits.retention < Infinity && chance.of(0.7);
  const to = time.now + (outlastsRetention ? 20 * MINUTE : chance.scale(SECOND, 15 * MINUTE));
  const pause: Fault = { kind: 'pause', tenant, endpoint, disabled, from: time.now, to };
  history.faults.push(pause);
  schedulePause(world, pause);
  return true;
}
