import { until } from './until.js';

export type ApiClient = ReturnType<typeof apiClient>;

/**
 * Calls the HTTP API with `key`, and never throws for a status. A string or Buffer is sent as it is, any other body as
 * JSON.
 */
export function apiClient(origin: string, key?: string) {
  async function request(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    const response = await fetch(origin + path, {
      method,
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** Repeats a search that was refused for now: on a busy machine, concurrent tests exceed the limit on searches. */
  function get(path: string) {
    const answered = async () => {
      const response = await request('GET', path);
      return !(response.status === 429 && response.text.includes('Too many searches')) && response;
    };
    return until(answered, { everyMs: 250, what: `room for the search ${path}` });
  }

  return {
    request,
    get,
    post: (path: string, body?: unknown) => request('POST', path, body),
    put: (path: string, body?: unknown) => request('PUT', path, body),
    patch: (path: string, body?: unknown) => request('PATCH', path, body),
    delete: (path: string) => request('DELETE', path),
    /** Returns the same client with another key, or with none. */
    withKey: (other?: string): ApiClient => apiClient(origin, other),
  };
}
