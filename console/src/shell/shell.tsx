import { useEffect, useRef } from 'react';
import { Outlet, ScrollRestoration, useLocation } from 'react-router';
import { cache } from '../api/cache.js';
import { apiKey } from '../api/key.js';
import { SignIn } from '../session/sign-in.js';
import { Toasts } from '../ui/toasts.js';
import { useSearchShortcut } from './search-shortcut.js';
import styles from './shell.module.css';
import { Sidebar } from './sidebar.js';
import { StaleWarning } from './stale-warning.js';

/** Signing in keeps the address, so a shared link leads on to its page. */
export function Shell() {
  const key = apiKey.use();
  useEffect(() => {
    if (key === null) cache.removeQueries();
    else void cache.invalidateQueries(undefined, { cancelRefetch: false });
  }, [key]);
  return key === null ? <SignIn /> : <SignedIn />;
}

function SignedIn() {
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);
  // As after a page load, the keyboard and the screen reader start from the new page's top.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  useSearchShortcut();

  return (
    <div className={styles.shell}>
      <a href="#main" className={styles.skip}>
        Skip to content
      </a>
      <Sidebar />
      <main id="main" ref={main} tabIndex={-1} className="stack">
        <StaleWarning />
        <Outlet />
      </main>
      <Toasts />
      <ScrollRestoration />
    </div>
  );
}
