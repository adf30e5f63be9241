import { ApiError } from '../../src/api/api-error.js';
import { type Query, withQuery } from '../../src/links.js';
import { t } from '../language/language.js';
import { endSession, type SessionEnd, token } from './session.js';
import type { ProblemView, RefusalCode } from './types.js';

const TIMEOUT_MS = 30_000;

interface Options {
  query?: Query;
  body?: object;
  headers?: Record<string, string>;
}

/** Calls the portal's API. An error's message is in the page's language. */
export async function call<Reply>(
  method: string,
  path: string,
  { query, body, headers }: Options = {},
): Promise<Reply> {
  const response = await fetch(withQuery(`v1${path}`, query), {
    method,
    headers: {
      authorization: `Bearer ${encodeURIComponent(token)}`,
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError(0, t.errors.offline);
  });
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as Reply;

  // A proxy in between may answer with something other than a problem document.
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemView>;
  if (response.status === 401) endSession((problem.code ?? 'no_session') as SessionEnd);
  throw errorOf(response.status, problem);
}

function errorOf(status: number, { code, errors = [] }: Partial<ProblemView>): ApiError {
  const refusal = t.refusals[code as RefusalCode] as string | undefined;
  if (refusal) return new ApiError(status, refusal);
  if (errors.length > 0) {
    const fields = errors.map(({ field, detail }) => ({ field, detail: t.errors.field(field, detail) }));
    return new ApiError(status, t.errors.invalid, fields);
  }
  const byStatus: Partial<Record<number, string>> = {
    409: t.errors.stale,
    412: t.errors.stale,
    429: t.refusals.too_many_calls,
  };
  return new ApiError(status, byStatus[status] ?? t.errors.unavailable);
}
