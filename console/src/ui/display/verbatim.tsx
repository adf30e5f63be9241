import styles from './verbatim.module.css';

const JSON_NAME = /^( *"(?:[^"\\\n]|\\.)*":)/m;
const LONGEST_COLOURED = 50_000;

/** Shows untrusted text, such as a reply, exactly as it is. It scrolls, so the keyboard must be able to focus it. */
export function Verbatim({ label, text }: { label: string; text: string }) {
  const parts = text.length > LONGEST_COLOURED ? [text] : text.split(JSON_NAME);
  return (
    <pre className={styles.verbatim} tabIndex={0} role="group" aria-label={label}>
      {parts.map((part, index) => (index % 2 === 0 ? part : <span key={index}>{part}</span>))}
    </pre>
  );
}
