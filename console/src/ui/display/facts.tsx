import type { ReactNode } from 'react';
import styles from './facts.module.css';

/** A list of names and values. An entry with no value is left out. */
export function Facts({ facts, mono }: { facts: [name: string, value: ReactNode][]; mono?: boolean }) {
  return (
    <dl className={styles.facts} data-mono={mono}>
      {facts
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
