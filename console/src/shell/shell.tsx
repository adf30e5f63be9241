import { useEffect, useRef } from 'react';
import { Outlet, ScrollRestoration, useLocation } from 'react-router';
import { queryClient } from '../api/query-client.js';
import { sessionState } from '../api/credentials.js';
import { PauseBanner } from '../pause/pause.js';
import { SignIn } from '../session/sign-in.js';
import { links } from '../links.js';
import { Toasts } from '../ui/messages/toasts.js';
import { useSearchShortcut } from './search-shortcut.js';
import styles from './shell.module.css';
import { Sidebar } from './sidebar.js';
import { StaleWarning } from './stale-warning.js';

/** Signing in keeps the URL, so that a shared link leads to its page afterwards. */
export function Shell() {
  const session = sessionState.use();
  useEffect(() => {
    if (session.status === 'out') queryClient.removeQueries();
  }, [session.status]);
  if (session.status === 'starting') return null;
  return session.status === 'out' ? <SignIn notice={session.notice} /> : <SignedIn />;
}

function SignedIn() {
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);
  // Moves the focus as a page load would, so that the keyboard and a screen reader start from the top of the new page.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  useSearchShortcut(links.search());

  return (
    <div className={styles.shell}>
      <a href="#main" className={styles.skip}>
        Skip to content
      </a>
      <Sidebar />
      <main id="main" ref={main} tabIndex={-1} className="stack">
        <PauseBanner />
        <StaleWarning />
        <Outlet />
      </main>
      <Toasts />
      <ScrollRestoration />
    </div>
  );
}
