import styles from './bar.module.css';
import type { Tone } from '../tone.js';

/**
 * `share` is from 0 to 1. With a label this is a progress bar, and without one it only illustrates a figure beside it.
 */
export function Bar({ share, tone, label }: { share: number; tone: Tone; label?: string }) {
  const percent = Math.min(100, share * 100);
  const meaning = label && { role: 'progressbar', 'aria-label': label, 'aria-valuenow': Math.floor(percent) };
  return (
    <div className={styles.bar} data-tone={tone} {...meaning}>
      <div style={{ width: `${percent}%` }} />
    </div>
  );
}
