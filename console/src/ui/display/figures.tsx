import type { ReactNode } from 'react';
import styles from './figures.module.css';
import type { Tone } from '../tone.js';

export function Figures({ children }: { children: ReactNode }) {
  return <dl className={styles.figures}>{children}</dl>;
}

export function Figure({ name, value, note, tone }: { name: string; value: ReactNode; note?: string; tone?: Tone }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd className={`${styles.value} toned`} data-tone={tone}>
        {value}
      </dd>
      {note && <dd className={styles.note}>{note}</dd>}
    </div>
  );
}
