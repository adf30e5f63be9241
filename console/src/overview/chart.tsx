import { ChartColumn } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import type { ActivityView, PeriodView } from '../api/types.js';
import { Empty } from '../ui/loading/empty.js';
import { compact, count, sum } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import styles from './chart.module.css';

const DAY_SECONDS = 86_400;
const MOVES: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
const SERIES = [
  { name: 'Delivered', tone: 'good', of: (period: PeriodView) => period.delivered },
  { name: 'Failed', tone: 'bad', of: (period: PeriodView) => period.failedAttempts },
];

/** A stacked bar chart. The pointer or the arrow keys select a bar, and the legend then shows its figures. */
export function Chart({ activity: { items, stepSeconds } }: { activity: ActivityView }) {
  const [picked, pick] = useState<number>();
  const max = Math.max(0, ...items.map((period) => sum(SERIES, ({ of }) => of(period))));
  if (max === 0) {
    return (
      <Empty icon={ChartColumn} title="No attempts in this period">
        Send a first callback with <code>callbackd send</code>.
      </Empty>
    );
  }
  const top = axisTop(max);
  const last = items.length - 1;
  const period = items[picked ?? -1];
  const timeOf = ({ at }: PeriodView) =>
    new Date(at).toLocaleString('en-GB', {
      weekday: stepSeconds * last > DAY_SECONDS ? 'short' : undefined,
      hour: '2-digit',
      minute: '2-digit',
      second: period && stepSeconds < 60 && at === period.at ? '2-digit' : undefined,
    });
  const figures = SERIES.map((series) => ({ ...series, value: count(sum(period ? [period] : items, series.of)) }));
  const move = (event: KeyboardEvent) => {
    const by = MOVES[event.key];
    if (by === undefined) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(last, (picked ?? last) + by)));
  };

  return (
    <>
      <div className={styles.chart}>
        <div className={styles.amounts} aria-hidden>
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{compact(amount)}</span>
          ))}
        </div>
        <div
          className={styles.plot}
          tabIndex={0}
          role="slider"
          aria-label="Attempts over time"
          aria-valuemax={last}
          aria-valuenow={picked ?? last}
          aria-valuetext={[period && timeOf(period), ...figures.map(({ name, value }) => `${value} ${name}`)].join(' ')}
          onKeyDown={move}
          onBlur={() => pick(undefined)}
          onMouseLeave={() => pick(undefined)}
        >
          {items.map((each, index) => (
            <div key={each.at} data-picked={index === picked} onMouseEnter={() => pick(index)}>
              {SERIES.map(
                ({ tone, of }) =>
                  of(each) > 0 && <span key={tone} data-tone={tone} style={{ height: `${(of(each) / top) * 100}%` }} />,
              )}
            </div>
          ))}
        </div>
        <div className={styles.times} aria-hidden>
          {[0, 1, 2, 3].map((third) => (
            <span key={third}>{timeOf(items[Math.round((third * last) / 3)]!)}</span>
          ))}
        </div>
      </div>
      <ul className={styles.legend}>
        {figures.map(({ name, tone, value }) => (
          <li key={name} data-tone={tone}>
            {name} <strong>{value}</strong>
          </li>
        ))}
        <li>{period ? `from ${timeOf(period)}` : `each bar is ${formatDuration(stepSeconds * 1000)}`}</li>
      </ul>
    </>
  );
}

/** Returns the smallest round number that is at least `max`, and whose half is a whole number too. */
function axisTop(max: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(10, max)));
  return ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * magnitude >= max) ?? 10) * magnitude;
}
