import { expect, it } from 'vitest';
import { tiersView } from '../../../../src/modules/overview/overview.views.js';

it('shows the highest overdue time that any worker reports for a tier, and null if none reports on it', () => {
  const workers = [2, 40].map((seconds) => ({ overdue: [{ topic: 'retry.5s', seconds }], destinations: [] }));
  const { items } = tiersView({ topicPrefix: 'p' }, [{ topic: 'retry.10s', lag: 7 }], workers, []);
  expect(items.slice(0, 2)).toMatchObject([
    { topic: 'p.retry.5s', waiting: 0, overdueSeconds: 40 },
    { topic: 'p.retry.10s', waiting: 7, overdueSeconds: null },
  ]);
});

it("shows a source's worst overdue time and any worker's problem, and says if no worker has it", () => {
  const source = { name: 'payments', topic: 'events' };
  const sourcesOf = (lag, ...workers) => {
    const reports = workers.map((sources) => ({ overdue: [], destinations: [], sources }));
    return tiersView({ topicPrefix: 'p' }, [], reports, [{ ...source, ...lag }]).sources;
  };
  expect(
    sourcesOf(
      { lag: 7 },
      [{ ...source, overdueSeconds: 40 }],
      [{ ...source, overdueSeconds: 2, problem: 'forbidden' }],
    ),
  ).toEqual([{ ...source, waiting: 7, overdueSeconds: 40, problem: 'forbidden' }]);
  expect(sourcesOf({ problem: 'missing' })).toEqual([
    { ...source, waiting: null, overdueSeconds: null, problem: 'missing' },
  ]);
  expect(sourcesOf({ lag: 7 }, [])[0].problem).toMatch(/^no worker has it/);
});
