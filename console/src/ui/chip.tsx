import { X } from 'lucide-react';
import styles from './chip.module.css';

/** A filter that is in force. Pressing it takes it off. */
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
