import { Check } from 'lucide-react';
import type { TiersView } from '../api/types.js';
import { compact, count } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import styles from './ladder.module.css';
import { isOverdue, isUnread, type ReadTopic } from './verdict.js';

const isLate = (topic: ReadTopic): boolean => isOverdue(topic) || isUnread(topic);

export function Ladder({ tiers }: { tiers: TiersView }) {
  const max = Math.max(10, ...tiers.items.map((tier) => tier.waiting));
  return (
    <>
      <ol className={styles.ladder} aria-label="Tiers">
        {tiers.items.map((tier) => (
          <li
            key={tier.tier}
            data-tone={isLate(tier) ? 'bad' : 'info'}
            title={`${tier.topic}: ${count(tier.waiting)} waiting`}
          >
            <span className={styles.name}>{tier.tier}</span>
            <span className={styles.track}>
              {/* The scale is the square root, so that a small count stays visible beside many thousands. */}
              <span style={{ flexBasis: `${Math.sqrt(tier.waiting / max) * 100}%` }} data-empty={tier.waiting === 0} />
            </span>
            <span className={styles.waiting}>
              {compact(tier.waiting)}
              <span className="for-screen-readers"> waiting</span>
            </span>
            <Lateness topic={tier} />
          </li>
        ))}
      </ol>
      <ul className={styles.inputs}>
        <Input name="New requests" topic={tiers.requested} />
        <Input name="Commands" topic={tiers.commands} />
        {tiers.sources.map((source) => (
          <Input key={source.name} name={`Source ${source.name}`} topic={source} />
        ))}
      </ul>
    </>
  );
}

function Input({ name, topic }: { name: string; topic: ReadTopic }) {
  return (
    <li title={topic.topic}>
      <span className="muted">{name}</span> <strong>{topic.waiting === null ? '—' : count(topic.waiting)}</strong>{' '}
      <Lateness topic={topic} />
    </li>
  );
}

function Lateness({ topic }: { topic: ReadTopic }) {
  const isUnreadable = 'problem' in topic && topic.problem !== null;
  if (isUnreadable || isLate(topic)) {
    return (
      <span className={styles.lateness} data-tone="bad">
        {isUnreadable || topic.overdueSeconds === null
          ? 'unread'
          : `${formatDuration(topic.overdueSeconds * 1000, 1)} late`}
      </span>
    );
  }
  return (
    <span className={styles.lateness} data-tone="good">
      <Check role="img" aria-label="on time" />
    </span>
  );
}
