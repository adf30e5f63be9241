import { createStore } from '../store.js';

const NAME = 'callbackd.key';

export const apiKey = createStore(sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME));
export const wasRefused = createStore(false);

/** A key that is not remembered lasts only as long as the browser tab. */
export function signIn(key: string, remember: boolean): void {
  forget();
  (remember ? localStorage : sessionStorage).setItem(NAME, key);
  wasRefused.set(false);
  apiKey.set(key);
}

export function signOut(why: 'asked' | 'refused'): void {
  forget();
  wasRefused.set(why === 'refused');
  apiKey.set(null);
}

/**
 * `callbackd dev` prints a link that ends in `#key=…`. A fragment is never sent to a server, so the key is in no log.
 */
export function signInFromLink(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  signIn(key, true);
}

function forget(): void {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}
