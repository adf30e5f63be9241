import type { PeriodView, TiersView } from '../api/types.js';
import { Figure, Figures } from '../ui/display/figures.js';
import { count, percent, plural, sum } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import { isOverdue, mostOverdue } from './verdict.js';

const UNKNOWN = '—';

export function Headlines({ tiers, periods, during }: { tiers?: TiersView; periods?: PeriodView[]; during: string }) {
  const total = (name: Exclude<keyof PeriodView, 'at'>) => sum(periods ?? [], (period) => period[name]);
  return (
    <Figures>
      <Figure name="Delivered" value={periods ? count(total('delivered')) : UNKNOWN} note={during} />
      <Figure
        name="Failed attempts"
        value={periods ? percent(total('failedAttempts'), total('attempts')) : UNKNOWN}
        note={
          periods &&
          `${count(total('failedAttempts'))} of ${count(total('attempts'))}; gave up on ${count(total('failed'))}`
        }
      />
      <Figure
        name="Waiting"
        value={tiers ? count(sum(tiers.items, (tier) => tier.waiting)) : UNKNOWN}
        note="in the ten tiers"
      />
      <Overdue tiers={tiers} />
    </Figures>
  );
}

function Overdue({ tiers }: { tiers?: TiersView }) {
  if (!tiers?.workers) return <Figure name="Overdue" value={UNKNOWN} note={tiers && 'no worker reports'} />;
  const worst = mostOverdue(tiers);
  if (!isOverdue(worst))
    return <Figure name="Overdue" value="Nothing" note={`${plural(tiers.workers, 'worker')} running`} />;
  return (
    <Figure
      name="Overdue"
      tone="bad"
      value={formatDuration(Math.round(worst.overdueSeconds ?? 0) * 1000)}
      note={`on ${worst.topic}`}
    />
  );
}
