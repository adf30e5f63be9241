import { type ReactNode, useId } from 'react';
import styles from './card.module.css';

interface Props {
  title?: string;
  hint?: ReactNode;
  actions?: ReactNode;
  /** Lets the content, such as a table, run to the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, hint, actions, flush, children }: Props) {
  const id = useId();
  return (
    <section className={styles.card} aria-labelledby={title && id}>
      {title && (
        <div className={styles.head}>
          <div>
            <h2 id={id}>{title}</h2>
            {hint && <p className="muted">{hint}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      <div className={flush ? styles.flush : `${styles.body} stack`}>{children}</div>
    </section>
  );
}
