import type { ReactNode } from 'react';
import styles from './badge.module.css';
import type { Tone } from '../tone.js';

export function Badge({ tone = 'neutral', dot, children }: { tone?: Tone; dot?: boolean; children: ReactNode }) {
  return (
    <span className={styles.badge} data-tone={tone} data-dot={dot}>
      {children}
    </span>
  );
}
