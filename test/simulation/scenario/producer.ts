import { keyOf, requestIdOf } from '../../../src/callback/ids.js';
import { readJson } from '../../../src/callback/read.js';
import { COMMAND, REQUESTED } from '../model/log.js';
import type { Script } from '../model/receivers.js';
import type { World } from '../world.js';

type Fields = Record<string, any>;

/** Writes records, at the times that a scenario gives. */
export class Producer {
  lastAt = 0;
  private count = 0;
  private readonly keys = new Map<string, string>();

  constructor(private readonly world: World) {}

  request(at: number, fields: Fields, script: Script): Fields {
    const id = `pay-${++this.count}`;
    const address = fields.endpoint ? {} : { url: 'http://shop.example/notify' };
    const record = { id, ...address, body: `{"order": ${this.count}, "amount": 10.10}`, ...fields };
    this.world.receivers.scripts.set(id, script);
    this.keys.set(id, fields.orderingKey ?? id);
    this.produce(at, record);
    return record;
  }

  produce(at: number, record: Fields, rejected?: string) {
    this.at(at, () => this.append(REQUESTED, record, { rejected }));
  }

  /** An operator's command goes by its own topic, so it races the others. The API refuses one for an unknown callback. */
  operate(at: number, record: Fields) {
    this.at(at, () => {
      const stored = this.world.store.callbacks.get(keyOf(record.tenant, record.id));
      if (stored?.accepted) this.append(COMMAND, record, { racing: true });
    });
  }

  private at(at: number, task: () => void) {
    this.lastAt = Math.max(this.lastAt, at);
    this.world.time.at(at, task);
  }

  private append(topic: string, record: Fields, notes: Fields) {
    const { history, log, time } = this.world;
    const value = readJson(Buffer.from(JSON.stringify(record)), { defaultId: () => '' });
    history.produced.push({ at: time.now, record, ...notes });
    log.append(topic, this.keys.get(requestIdOf(record.id)) ?? record.id, { timestamp: time.now, value });
  }
}
