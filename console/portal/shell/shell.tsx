import { KeyRound } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link, Outlet, ScrollRestoration, useLocation } from 'react-router';
import { useSearchShortcut } from '../../src/shell/search-shortcut.js';
import { Badge } from '../../src/ui/display/badge.js';
import { Loaded } from '../../src/ui/loading/loaded.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { Toasts } from '../../src/ui/messages/toasts.js';
import { useAccount } from '../api/queries.js';
import { type SessionEnd, sessionEnd } from '../api/session.js';
import { t } from '../language/language.js';
import { links } from '../links.js';
import { brand } from './brand.js';
import { MessagePage } from './error-pages.js';
import styles from './shell.module.css';

export function Shell() {
  const ended = sessionEnd.use();
  return <div className={styles.shell}>{ended ? <Ended reason={ended} /> : <InSession />}</div>;
}

function Ended({ reason }: { reason: SessionEnd }) {
  return (
    <>
      <header>
        <Brand />
      </header>
      <main>
        <MessagePage icon={KeyRound} title={t.shell.ended[reason]} text={t.shell.getNewLink(brand.name)} />
      </main>
    </>
  );
}

function InSession() {
  const account = useAccount();
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);
  // Moves the focus as a page load would, so that the keyboard and a screen reader start from the top of the new page.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  useSearchShortcut(links.callbacks());

  const sections = [
    [links.callbacks(), t.callbacks.title],
    [links.endpoints, t.endpoints.title],
    [links.eventTypes, t.eventTypes.title],
    [links.guide, t.guide.title],
  ] as const;
  const current = sections.findLast(([path]) => pathname.startsWith(path))?.[0];
  return (
    <>
      <header>
        {/* The fragment holds the page's place, so this can't be a link to "#main". */}
        <button type="button" className={styles.skip} onClick={() => main.current?.focus()}>
          {t.shell.skip}
        </button>
        <Brand />
        <nav aria-label={t.shell.sections}>
          {sections.map(([path, title]) => (
            <Link key={path} to={path} aria-current={path === current ? 'page' : undefined}>
              {title}
            </Link>
          ))}
        </nav>
        <div className={styles.account}>
          {account.data?.readOnly && <Badge>{t.shell.readOnly}</Badge>}
          <span>{account.data?.tenant}</span>
        </div>
      </header>
      <main ref={main} tabIndex={-1} className="stack">
        {account.isRefetchError && <Notice role="alert" tone="warning" title={account.error.message} />}
        <Loaded query={account} what={t.shell.account}>
          {() => <Outlet />}
        </Loaded>
      </main>
      <Toasts />
      <ScrollRestoration />
    </>
  );
}

function Brand() {
  return (
    <div className={styles.brand}>
      <link rel="icon" href={brand.logo ?? 'data:,'} />
      {brand.logo && <img src={brand.logo} alt="" />}
      <span>{brand.name ?? t.shell.title}</span>
    </div>
  );
}
