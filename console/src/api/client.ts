import { BASE_PATH } from '../deployment.js';
import { invalidFields } from '../format/field-errors.js';
import { type Query, withQuery } from '../links.js';
import { ApiError } from './api-error.js';
import { credentialHeaders, noteUnauthorized, sessionState } from './credentials.js';
import type { ProblemView } from './types.js';

const TIMEOUT_MS = 30_000;

/** Turns a 404 into `null`, for a resource that need not exist. */
export const orNull = <Reply>(reply: Promise<Reply>): Promise<Reply | null> =>
  reply.catch((error: Error) => (error instanceof ApiError && error.status === 404 ? null : Promise.reject(error)));

interface Options {
  query?: Query;
  body?: object;
  headers?: Record<string, string>;
  /** An API key to use in place of the session. */
  key?: string;
  /** For a call that may have to read a million callbacks. */
  noTimeout?: boolean;
  /** Calls with the same id take effect once, on the routes that take an `Idempotency-Key`. */
  actionId?: string;
  /** For a poll, which should give up sooner, and be aborted when nobody waits for it. */
  timeoutMs?: number;
  signal?: AbortSignal;
  priority?: RequestPriority;
}

export async function call<Reply>(method: string, path: string, options: Options = {}): Promise<Reply> {
  const { query, body, key, noTimeout, actionId } = options;
  const stateAtCall = sessionState.get();
  const response = await fetch(withQuery(`${BASE_PATH}/v1${path}`, query), {
    method,
    headers: {
      ...credentialHeaders(key),
      ...options.headers,
      ...(body && { 'content-type': 'application/json' }),
      ...(actionId && { 'idempotency-key': actionId }),
    },
    body: body && JSON.stringify(body),
    signal: noTimeout
      ? null
      : AbortSignal.any([
          AbortSignal.timeout(options.timeoutMs ?? TIMEOUT_MS),
          ...(options.signal ? [options.signal] : []),
        ]),
    priority: options.priority,
  }).catch(() => {
    throw new ApiError(0, 'callbackd is not answering. Check that it is running, and your connection to it.');
  });
  if (response.status === 204) return undefined as Reply;
  if (response.ok) return (await response.json()) as Reply;

  if (response.status === 401 && key === undefined) noteUnauthorized(stateAtCall);
  // A proxy in between may answer with something other than a problem document.
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemView>;
  const invalid = problem.errors?.length ? invalidFields(...problem.errors) : undefined;
  const message = invalid?.message ?? problem.detail ?? `The reply was ${response.status}.`;
  throw new ApiError(response.status, message, invalid?.fields, problem.code);
}
