import { DAY } from '../../src/domain/text/duration.js';
import { percentile } from '../result.js';
import { copier, endedAt } from '../rig/copies.js';
import { type Scenario, warmUp } from '../scenario.js';
import { climb } from './timing.js';

const SEARCHERS = 200;
/** The largest page, a usual one, an order's number, and a filter that has to choose its index. */
const QUERIES = ['limit=1000', 'status=delivered', 'q=5501', 'endpoint=none&endedFrom=2020-01-01', 'limit=1000'];

export const searches: Scenario = {
  name: 'searches',
  load: `as retry, with 100,000 callbacks stored and ${SEARCHERS} callers that search without a pause`,
  async run(context) {
    const { service, size } = context;
    const since = Date.now() - DAY;
    const storeCopies = await copier(service);
    await storeCopies(
      size(100_000, 10_000),
      endedAt((index) => since + index),
    );
    await service.start();
    await warmUp(context);

    const waits = { answered: [] as number[], refused: [] as number[] };
    const done = new AbortController();
    const search = async (query: string): Promise<void> => {
      while (!done.signal.aborted) {
        const startedAt = performance.now();
        const status = await service.statusOf(`callbacks?${query}`);
        if (status !== 200 && status !== 429) throw new Error(`a search for ${query} was answered with ${status}`);
        waits[status === 200 ? 'answered' : 'refused'].push(performance.now() - startedAt);
      }
    };
    const startedAt = performance.now();
    const searching = Array.from({ length: SEARCHERS }, (_, index) => search(QUERIES[index % QUERIES.length]!));
    const climbing = climb(context, 200 * size(10, 2), [5000], 250);
    const [result] = await Promise.all([climbing.finally(() => done.abort()), ...searching]);
    const seconds = (performance.now() - startedAt) / 1000;
    const figures = [
      { name: 'searches answered', value: waits.answered.length / seconds, unit: '/s' },
      { name: 'refused with 429', value: waits.refused.length / seconds, unit: '/s' },
      { name: 'the wait for either, p99', value: percentile([...waits.answered, ...waits.refused], 0.99), unit: 'ms' },
    ];
    return { ...result, figures: [...result.figures, ...figures] };
  },
};
