import { createHash } from 'node:crypto';

/** The run's only source of randomness (sfc32), so that a seed replays exactly. */
export class Chance {
  private readonly state: Uint32Array;

  constructor(seed: number) {
    this.state = new Uint32Array(Uint8Array.from(createHash('sha256').update(String(seed)).digest()).buffer, 0, 4);
  }

  /** In [0, 1). */
  readonly next = (): number => {
    const { state } = this;
    const result = (state[0] + state[1] + state[3]++) >>> 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result / 2 ** 32;
  };

  of(probability: number) {
    return this.next() < probability;
  }

  /** Both ends included. */
  between(least: number, most: number) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  /** As likely to be milliseconds as seconds or hours, since races hide at every scale. */
  scale(least: number, most: number) {
    return Math.round(least * (most / least) ** this.next());
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }
}
