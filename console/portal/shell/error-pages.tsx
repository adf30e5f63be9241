import { type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, LinkButton } from '../../src/ui/controls/button.js';
import { words } from '../../src/ui/words.js';
import { t } from '../language/language.js';
import { links } from '../links.js';
import styles from './shell.module.css';

export function MessagePage({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text?: string;
  children?: ReactNode;
}) {
  return (
    <div className={styles.message}>
      <title>{words.pageTitle(title)}</title>
      <Icon />
      <h1>{title}</h1>
      {text && <p className="muted">{text}</p>}
      {children}
    </div>
  );
}

export function NotFound({ title = t.shell.notFound }: { title?: string }) {
  return (
    <MessagePage icon={SearchX} title={title}>
      <LinkButton to={links.callbacks()}>{t.shell.home}</LinkButton>
    </MessagePage>
  );
}

export function Crashed() {
  return (
    <MessagePage icon={TriangleAlert} title={t.shell.crashed}>
      <Button onClick={() => location.reload()}>{t.shell.reload}</Button>
    </MessagePage>
  );
}
