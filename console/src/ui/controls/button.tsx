import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import styles from './button.module.css';
import { toast } from '../messages/toasts.js';

interface Look {
  kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  icon?: LucideIcon;
}

interface Props extends Look, ComponentProps<'button'> {
  busy?: boolean;
  /**
   * Why the button can't be used. It stays focusable and shows the reason when pressed, which a `disabled` button could
   * not.
   */
  blocked?: string;
}

export function Button({ kind = 'plain', icon: Icon, blocked, busy, onClick, children, ...rest }: Props) {
  return (
    <button
      type="button"
      className={styles.button}
      data-kind={kind}
      aria-disabled={blocked !== undefined || busy}
      title={blocked ?? rest['aria-label']}
      onClick={(event) => {
        if (blocked === undefined && !busy) return onClick?.(event);
        event.preventDefault();
        if (blocked) toast(blocked, 'neutral');
      }}
      {...rest}
    >
      {busy ? <LoaderCircle className={styles.spinning} /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({ kind = 'plain', icon: Icon, to, children }: Look & { to: string; children: string }) {
  return (
    <Link to={to} className={styles.button} data-kind={kind}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
