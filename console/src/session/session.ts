import { ApiError } from '../api/api-error.js';
import { call } from '../api/client.js';
import { sessionState } from '../api/credentials.js';
import { queryClient } from '../api/query-client.js';
import type { SignInFailure } from '../api/types.js';
import { toast } from '../ui/messages/toasts.js';

/** The console opens after this time even without an answer, since it is needed most when something hangs. */
const PATIENCE_MS = 2000;
const RETRY_EVERY_MS = 3000;

const UNKNOWN_KEY = 'This service knows no such key. Check that you pasted all of it, and nothing more.';
const SIGN_ON_FAILURES: Partial<Record<string, string>> = {
  no_role: 'You are in no group that may use this console. Ask an admin to add you to one.',
  denied: 'The identity provider did not let you in.',
  expired: 'That sign-in took too long, or was started in another browser. Try again.',
  provider: 'Signing in at the identity provider failed. The service’s log says why.',
  storage: 'You could not be signed in, because MongoDB is not answering. An API key still works.',
} satisfies Record<SignInFailure, string>;

/** Tells the other tabs that the cookie, which they share, has changed. */
const tabs = new BroadcastChannel('callbackd.session');
/** The latest call that may set the cookie. */
let exchanging: Promise<unknown> = Promise.resolve();

const after = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const statusOf = (error: unknown): number => (error instanceof ApiError ? error.status : 0);

/** Finds out whether the user is signed in, now and whenever that may have changed. */
export function watchSession(): void {
  // Earlier versions kept the key there.
  for (const storage of [localStorage, sessionStorage]) storage.removeItem('callbackd.key');
  tabs.addEventListener('message', ({ data }) => (data === 'out' ? sessionState.set({ status: 'out' }) : enter()));
  addEventListener('hashchange', followLink);
  if (!followLink()) void resume();
}

/** Exchanges the key for a session. It rejects if the service refuses the key, or can't be reached. */
export async function signInWithKey(key: string): Promise<void> {
  // fetch throws on a header with other characters, which would look as if the service were down.
  if (!/^[ -~]+$/.test(key)) throw new Error(UNKNOWN_KEY);
  const first = exchange(key);
  if (await Promise.race([first, after(PATIENCE_MS)])) return enter();
  enter(key);
  void keepExchanging(key, first);
}

export async function signOut(): Promise<void> {
  let notice: string | undefined;
  const state = sessionState.get();
  // Dropping the key stops `keepExchanging`, which could otherwise sign the user in again.
  if (state.status === 'in' && state.key) sessionState.set({ status: 'out' });
  await exchanging;
  try {
    await call('DELETE', '/session');
  } catch (error) {
    // A proxy's error, or no reply at all, leaves the cookie where it is.
    if (await isSignedIn()) return toast(`You are still signed in. ${(error as Error).message}`, 'bad');
    notice = 'This browser is signed out. The service could not end the session, which will lapse by itself.';
  }
  sessionState.set({ status: 'out', notice });
  tabs.postMessage('out');
}

function enter(key?: string): void {
  sessionState.set({ status: 'in', key });
  // Someone else may have been signed in until now.
  void queryClient.invalidateQueries();
}

async function resume(): Promise<void> {
  const isIn = await Promise.race([isSignedIn(), after(PATIENCE_MS).then(() => true)]);
  if (sessionState.get().status === 'starting') sessionState.set({ status: isIn ? 'in' : 'out' });
}

/** Only a refusal counts as "no". During an outage the console stays open, to say what is wrong. */
function isSignedIn(): Promise<boolean> {
  return call('GET', '/session').then(
    () => true,
    (error: unknown) => statusOf(error) !== 401,
  );
}

/**
 * `callbackd dev` prints a link that ends in `#key=…`, and a failed single sign-on ends in `#sign-in=…`. A fragment is
 * never sent to a server, so the key is in no log. Returns whether there was one.
 */
function followLink(): boolean {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [key, notice] = [fragment.get('key'), SIGN_ON_FAILURES[fragment.get('sign-in') ?? '']];
  if (!key && !notice) return false;
  history.replaceState(history.state, '', location.pathname + location.search);
  if (key) signInWithKey(key).catch((error: Error) => sessionState.set({ status: 'out', notice: error.message }));
  else sessionState.set({ status: 'out', notice });
  return true;
}

/** Returns false if the service could not store a session. */
async function exchange(key: string): Promise<boolean> {
  const reply = call('POST', '/session', { key });
  exchanging = reply.catch(() => {});
  try {
    await reply;
  } catch (error) {
    if (statusOf(error) >= 500) return false;
    if (statusOf(error) === 403) throw new Error('This key may only send callbacks.', { cause: error });
    throw statusOf(error) === 401 && !(error as Error).message.includes('expired') ? new Error(UNKNOWN_KEY) : error;
  }
  tabs.postMessage('in');
  return true;
}

async function keepExchanging(key: string, attempt: Promise<boolean>): Promise<void> {
  const held = sessionState.get();
  const isStarted = await attempt.catch(() => false);
  if (!isStarted) await after(RETRY_EVERY_MS);
  if (sessionState.get() !== held) return;
  if (isStarted) enter();
  else void keepExchanging(key, exchange(key));
}
