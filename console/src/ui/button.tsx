import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import styles from './button.module.css';
import { toast } from './toasts.js';

interface Look {
  kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** Why it can't be used. It stays focusable and says so when pressed, which a `disabled` button could not. */
  blocked?: string;
}

export function Button({
  kind = 'plain',
  icon: Icon,
  blocked,
  busy,
  onClick,
  children,
  ...rest
}: Look & { busy?: boolean } & ComponentProps<'button'>) {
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

export function LinkButton({ to, children, ...look }: Look & { to: string; children: string }) {
  if (look.blocked) return <Button {...look}>{children}</Button>;
  return (
    <Link to={to} className={styles.button} data-kind={look.kind ?? 'plain'}>
      {look.icon && <look.icon />}
      {children}
    </Link>
  );
}
