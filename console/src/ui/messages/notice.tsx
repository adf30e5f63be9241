import { CircleAlert, CircleCheck, Clock, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './notice.module.css';
import type { Tone } from '../tone.js';

const ICONS = { neutral: Info, info: Clock, good: CircleCheck, warning: TriangleAlert, bad: CircleAlert };

interface Props {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
  role?: 'alert' | 'region';
  label?: string;
}

export function Notice({ tone, title, children, action, role, label }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={styles.notice} data-tone={tone} role={role} aria-label={label}>
      <Icon />
      <div className={styles.words}>
        <p className={styles.title}>{title}</p>
        {children}
      </div>
      {action}
    </div>
  );
}
