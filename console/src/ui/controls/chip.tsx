import { X } from 'lucide-react';
import styles from './chip.module.css';

/** Shows an active filter. Pressing it removes the filter. */
export function Chip({ title, text, onRemove }: { title: string; text: string; onRemove: () => void }) {
  return (
    <button type="button" className={styles.chip} data-tone="info" onClick={onRemove}>
      <span>
        <span className="for-screen-readers">Remove the filter </span>
        {title} <strong>{text}</strong>
      </span>
      <X />
    </button>
  );
}
