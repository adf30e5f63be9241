import type { Callback } from '../../../../src/domain/callback/callback.js';
import { isOpen } from '../../../../src/domain/callback/callback.js';
import type { Store } from '../../../../src/domain/ports.js';
import { CallbackStore } from '../../../../src/mongo/callbacks/store.js';
import { erase } from '../../../../src/mongo/callbacks/erase.js';
import type { Mongo } from '../../../../src/mongo/mongo.js';
import { sweep } from '../../../../src/mongo/callbacks/sweep.js';
import { ModelStore } from '../../../simulation/model/store.js';
import { LONG_AGO, RETENTION_MS } from '../database.js';

/** What can be done to a callback, on MongoDB or on the model. */
export interface Side extends Pick<Store, 'insert' | 'load' | 'save' | 'fill' | 'expose' | 'clearCause'> {
  erase(key: string): Promise<string>;
  sweep(key: string): Promise<unknown>;
}

export function realSide(mongo: Mongo): Side {
  return Object.assign(new CallbackStore(mongo, RETENTION_MS), {
    erase: (key: string) => erase(mongo, key),
    sweep: () => sweep(mongo, RETENTION_MS, 1000),
  });
}

/** The simulation's store, with erasure and retention as single steps. */
export function modelSide(model = new ModelStore()): Side {
  let stateIds = 0;
  const isRetired = (callback?: Callback) => callback?.state.finishedAt === LONG_AGO;
  const save: Side['save'] = async (callback, next, attempt) =>
    isRetired(callback) ? 'retired' : model.save(callback, next, {}, attempt);
  return {
    insert: async (key, accepted, state) => model.insert(key, String(++stateIds), accepted, state),
    load: async (key) => model.load(key),
    save,
    fill: (stub, accepted, next) => save({ ...stub, accepted }, next),
    expose: async ({ key }) => void model.load(key),
    clearCause: async (callback) => model.clearCause(callback),
    async erase(key) {
      const callback = model.load(key);
      if (!callback?.accepted) return 'missing';
      if (isOpen(callback.state)) return 'open';
      model.save(callback, { ...callback.state, version: callback.state.version + 1, erased: true }, {});
      return 'erased';
    },
    sweep: async (key) => isRetired(model.load(key)) && model.callbacks.delete(key),
  };
}
