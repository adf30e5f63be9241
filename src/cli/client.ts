import type { CallbackView } from '../modules/callbacks/callbacks.schemas.js';
import type { ProblemView } from '../api/problem.js';
import { EXIT, type ExitCode, CliError } from './cli-error.js';
import { operatorSettings } from './settings.js';

const TIMEOUT_MS = 60_000;
const EXIT_BY_STATUS: Record<number, ExitCode> = {
  400: EXIT.usage,
  401: EXIT.denied,
  403: EXIT.denied,
  404: EXIT.notFound,
  409: EXIT.conflict,
  413: EXIT.usage,
  429: EXIT.unavailable,
  502: EXIT.unavailable,
  503: EXIT.unavailable,
  504: EXIT.unavailable,
};

type Query = Record<string, string | number | undefined>;

/** A client for the service's HTTP API. It throws a `CliError` for every error reply and every outage. */
export class Client {
  constructor(
    private readonly url: string,
    private readonly key: string,
  ) {}

  static async open(): Promise<Client> {
    const { url, apiKey, apiKeyOperate, apiKeyRead } = await operatorSettings();
    const [key] = [...apiKey, ...apiKeyOperate, ...apiKeyRead];
    if (key) return new Client(url, key);
    throw new CliError(
      'No API key is set. Set CALLBACKD_URL and CALLBACKD_API_KEY, or start `callbackd dev` in another terminal.',
      EXIT.denied,
    );
  }

  async get<Reply>(path: string, query?: Query): Promise<Reply> {
    return (await this.call<Reply>('GET', path, { query })).reply;
  }

  /** Returns undefined if there is no such callback. */
  async callback({ id, tenant }: { id: string; tenant?: string }): Promise<CallbackView | undefined> {
    try {
      return await this.get<CallbackView>(callbackPath(id), { tenant });
    } catch (error) {
      if (error instanceof CliError && error.exitCode === EXIT.notFound) return undefined;
      throw error;
    }
  }

  /** A Buffer is sent as it is, and anything else as JSON. */
  async call<Reply>(
    method: string,
    path: string,
    { query = {}, body }: { query?: Query; body?: object } = {},
  ): Promise<{ status: number; reply: Reply }> {
    const target = new URL(`${this.url}/v1/${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) target.searchParams.set(name, String(value));
    }
    const { status, text } = await this.exchange(target, {
      method,
      headers: { authorization: `Bearer ${this.key}`, ...(body && { 'content-type': 'application/json' }) },
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });

    const reply = status === 204 ? {} : objectIn(text);
    if (status < 300 && reply) return { status, reply: reply as Reply };
    const { detail, code } = (reply ?? {}) as Partial<ProblemView>;
    if (typeof detail === 'string') throw new CliError(detail, exitCodeOf(status), code);
    throw new CliError(
      `${target.origin} answered ${status}, but not as callbackd. Check CALLBACKD_URL.`,
      EXIT.unavailable,
    );
  }

  private async exchange(target: URL, init: RequestInit): Promise<{ status: number; text: string }> {
    if (target.username || target.password) {
      throw new CliError('CALLBACKD_URL has a user or password; put the key in CALLBACKD_API_KEY.', EXIT.usage);
    }
    try {
      const response = await fetch(target, { ...init, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
      return { status: response.status, text: await response.text() };
    } catch (error) {
      const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      throw new CliError(
        `No answer from ${target.origin} (${message || code}). Start the service, or set CALLBACKD_URL to its address.`,
        EXIT.unavailable,
      );
    }
  }
}

export function exitCodeOf(status: number): ExitCode | undefined {
  return EXIT_BY_STATUS[status];
}

export function callbackPath(id: string): string {
  return `callbacks/${encodeURIComponent(id)}`;
}

function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value ? value : undefined;
  } catch {
    return undefined;
  }
}
