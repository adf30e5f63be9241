import { createHash } from 'node:crypto';

/** The run's only source of randomness (sfc32), so that a seed replays exactly. */
export class Chance {
  private readonly state: Uint32Array;

  constructor(seed: number) {
    this.state = new Uint32Array(Uint8Array.from(createHash('sha256').update(String(seed)).digest()).buffer, 0, 4);
  }

  /** Returns a number from 0 up to, but not including, 1. */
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

  /** Returns a whole number in the range, both ends included. */
  between(min: number, max: number) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  /** Draws on a log scale, so that milliseconds are as likely as seconds or hours. Races hide at every scale. */
  scale(min: number, max: number) {
    return Math.round(min * (max / min) ** this.next());
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }
}
