import TinyQueue from 'tinyqueue';
import { keyOf, requestIdOf } from '../../../src/domain/callback/ids.js';
import { COMMAND, REQUESTED } from '../model/log.js';
import type { Script } from '../model/receivers.js';
import { HOUR } from '../time.js';
import type { World } from '../world.js';

type Fields = Record<string, any>;

/** Writes records, at the times that a scenario gives. */
export class Producer {
  private count = 0;
  private readonly keys = new Map<string, string>();
  private readonly planned = new TinyQueue<number>();

  constructor(private readonly world: World) {}

  nextAt() {
    return this.planned.peek() ?? Infinity;
  }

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

  /**
   * An operator's command goes through the API's topic, so it races the others. The API refuses one for an unknown
   * callback.
   */
  operate(at: number, record: Fields) {
    this.callApi(at, () => this.world.store.callbacks.get(keyOf(record.tenant, record.id))?.accepted && { record });
  }

  /** `call` returns the record that the API writes at that moment, if it writes one. */
  callApi(at: number, call: () => { record: Fields; notes?: Fields } | undefined) {
    this.at(at, () => {
      const written = call();
      if (written) this.append(COMMAND, written.record, { racing: true, ...written.notes });
    });
  }

  private at(at: number, task: () => void) {
    this.planned.push(at);
    this.world.time.at(at, () => {
      this.planned.pop();
      task();
    });
  }

  private append(topic: string, record: Fields, notes: Fields) {
    const { chance, hasWrongClocks, history, log, time } = this.world;
    const partition = log.partitionFor(topic, this.keys.get(requestIdOf(record.id)) ?? record.id);
    history.produced.push({ at: time.now, readableAt: partition.transaction?.until, record, ...notes });
    // A wrong timestamp does not move a command's due time here, since the scenarios give `deliverAt` and not `delay`.
    const skewMs = hasWrongClocks && record.action ? chance.between(-HOUR, HOUR) : 0;
    partition.append(record, time.now + skewMs);
  }
}
