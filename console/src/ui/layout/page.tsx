import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import styles from './page.module.css';
import { words } from '../words.js';

interface Props {
  title: string;
  badge?: ReactNode;
  hint?: ReactNode;
  parent?: { title: string; to: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, hint, parent, actions, children }: Props) {
  return (
    <div className="stack">
      <title>{words.pageTitle(title)}</title>
      <header className={styles.head}>
        <div>
          {parent && (
            <Link to={parent.to} className={styles.parent}>
              {parent.title} <ChevronRight />
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
