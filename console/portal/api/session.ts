import { withQuery } from '../../src/links.js';
import { createStore } from '../../src/store.js';

const STORED_AS = 'callbackd.portal';

export type SessionEnd = 'no_session' | 'session_expired' | 'session_revoked';

export const sessionEnd = createStore<SessionEnd | undefined>(undefined);
export let token = '';

const linkInUrl = (): URLSearchParams | undefined => {
  const params = new URLSearchParams(location.hash.slice(1));
  return params.has('token') ? params : undefined;
};

/**
 * Takes the session from a link that ends in `#token=…`, and removes it from the address bar and the history. It is kept
 * for this tab alone, so that the page survives a reload.
 */
export function readLink(): { locale: string | null } {
  const fresh = linkInUrl();
  if (fresh) history.replaceState(null, '', `#${withQuery('/', { q: fresh.get('q') })}`);
  const params = remembered(fresh);
  token = params.get('token') ?? '';
  document.documentElement.dataset.theme = params.get('theme') ?? 'system';
  // A new link differs only in its fragment, so the browser would keep the page, with the old session's data.
  addEventListener('popstate', (event) => {
    if (!linkInUrl()) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  return { locale: params.get('locale') };
}

/** A browser may deny storage to a frame. The session then lasts until the frame is loaded again. */
function remembered(fresh: URLSearchParams | undefined): URLSearchParams {
  try {
    if (fresh) sessionStorage.setItem(STORED_AS, String(fresh));
    return new URLSearchParams(sessionStorage.getItem(STORED_AS) ?? '');
  } catch {
    return fresh ?? new URLSearchParams();
  }
}

/** Also tells the page that embeds the portal, which may then load a new link. The message holds no secret. */
export function endSession(reason: SessionEnd): void {
  if (sessionEnd.get()) return;
  sessionEnd.set(reason);
  if (parent !== window) parent.postMessage({ type: 'callbackd.portal.ended', reason }, '*');
}
