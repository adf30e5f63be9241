import { createStore } from '../../store.js';
import { Notice } from './notice.js';
import styles from './toasts.module.css';
import type { Tone } from '../tone.js';

const SHOWN_MS = 5000;
const shown = createStore<{ text: string; tone: Tone } | undefined>(undefined);
let timer: number | undefined;

export function toast(text: string, tone: Tone = 'good'): void {
  shown.set({ text, tone });
  clearTimeout(timer);
  timer = window.setTimeout(() => shown.set(undefined), SHOWN_MS);
}

export function Toasts() {
  const current = shown.use();
  return (
    <div className={styles.toasts} role="status">
      {current && <Notice key={current.text} tone={current.tone} title={current.text} />}
    </div>
  );
}
