import { describe, expect, it } from 'vitest';
import { Feed } from '../../../../src/kafka/fetch/feed.js';
import { record, T0 } from '../records.js';

describe('a feed', () => {
  function readOne() {
    const feed = new Feed('topic', 0, 0);
    feed.fill([record(0, 'a')].values(), 1, T0);
    feed.advance();
    return feed;
  }

  it('fetches from its position, but from one record earlier after an idle time or an error', () => {
    const feed = readOne();
    expect([feed.fetchOffset(T0 + 1000), feed.fetchOffset(T0 + 60_000)]).toEqual([1, 0]);
    feed.requireLogCheck();
    expect(feed.fetchOffset(T0)).toBe(0);
    expect(feed.fill([record(0, 'a'), record(1, 'b')].values(), 1, T0)).toBe(true);
    expect(feed.peek()?.offset).toBe(1);
  });

  it('notices that its topic was deleted and created again, even if the new log has grown past its position', () => {
    const other = [0, 1].map((offset) => record(offset, 'new', { timestamp: T0 + 30_000 }));
    expect(readOne().fill(other.values(), 1, T0 + 60_000)).toBe(false);
  });
});
