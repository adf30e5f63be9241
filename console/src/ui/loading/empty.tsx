import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './empty.module.css';
import type { Tone } from '../tone.js';

interface Props {
  icon: LucideIcon;
  tone?: Tone;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, tone = 'neutral', title, children, action }: Props) {
  return (
    <div className={styles.empty}>
      <span className={styles.icon} data-tone={tone}>
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}
