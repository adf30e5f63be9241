import styles from './verbatim.module.css';

/** Someone else's text, such as a reply, exactly as it came. It scrolls, so the keyboard must be able to reach it. */
export function Verbatim({ label, text }: { label: string; text: string }) {
  return (
    <pre className={styles.verbatim} tabIndex={0} role="group" aria-label={label}>
      {text}
    </pre>
  );
}
