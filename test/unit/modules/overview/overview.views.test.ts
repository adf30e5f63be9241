import { expect, it } from 'vitest';
import { tiersView } from '../../../../src/modules/overview/overview.views.js';

it('shows the highest overdue time that any worker reports for a tier, and null if none reports on it', () => {
  const workers = [2, 40].map((seconds) => ({ overdue: [{ topic: 'retry.5s', seconds }], destinations: [] }));
  const { items } = tiersView({ topicPrefix: 'p' }, [{ topic: 'retry.10s', lag: 7 }], workers);
  expect(items.slice(0, 2)).toMatchObject([
    { topic: 'p.retry.5s', waiting: 0, overdueSeconds: 40 },
    { topic: 'p.retry.10s', waiting: 7, overdueSeconds: null },
  ]);
});
