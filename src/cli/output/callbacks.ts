import type { AttemptView, CallbackSummary, CallbackView } from '../../modules/callbacks/callbacks.schemas.js';
import { fields, table } from './table.js';
import { say, statusStyle } from './terminal.js';
import { fromNow, lastResult, moment, standing, statusWithReason, verdict } from './words.js';

const SHOWN_CHARACTERS = 200;

function cut(text: string | null): string | undefined {
  if (!text) return undefined;
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}… (--json has the rest)` : text;
}

function pairs(map: object | null): string {
  return Object.entries(map ?? {})
    .map(([name, value]) => `${name}=${String(value)}`)
    .join(' ');
}

export function showCallback(callback: CallbackView): void {
  const { method, url, endpoint, requestedAt, policy, ladder, maxAttempts } = callback;
  fields([
    ['id', callback.id],
    ['tenant', callback.tenant],
    ['status', { text: standing(callback), style: statusStyle(callback.status) }],
    ['reference', callback.reference],
    ['type', callback.type],
    ['to', `${method} ${url ?? `endpoint ${endpoint}`}`],
    ['first to', callback.originalUrl],
    ['body', callback.erased ? '(erased)' : cut(callback.body)],
    ['body, base64', cut(callback.bodyBase64)],
    ['form', cut(pairs(callback.form))],
    ['policy', `${policy}: ladder ${ladder.join(' ') || 'none'}, attempts ${maxAttempts} at most`],
    ['ordering key', callback.orderingKey],
    ['metadata', cut(pairs(callback.metadata))],
    ['webhook-id', callback.callbacks ? null : callback.webhookId],
    ['requested', `${moment(requestedAt)}, ${fromNow(requestedAt)}`],
    ['expires', callback.expiresAt && moment(callback.expiresAt)],
    ...callback.warnings.map((warning): [string, string] => ['warning', warning]),
  ]);

  let previous: AttemptView | undefined;
  for (const attempt of callback.attempts) {
    if (attempt.round !== previous?.round || attempt.url !== previous.url) {
      say();
      say(`Round ${attempt.round}, to ${attempt.url}`, 'bold');
    }
    showAttempt(attempt);
    previous = attempt;
  }
  if (callback.callbacks?.length) {
    say();
    showSummaries(callback.callbacks);
  }
}

export function showAttempt(attempt: AttemptView): void {
  const { number, startedAt, durationMs, error, response, location } = attempt;
  const lead = `${String(number).padStart(3)}  ${moment(startedAt)}  ${String(Math.round(durationMs)).padStart(5)} ms  `;
  say(lead + verdict(attempt), error ? undefined : 'green');
  if (location) say(`${' '.repeat(lead.length)}redirect to: ${cut(location)}`, 'dim');
  if (response) say(`${' '.repeat(lead.length)}reply: ${cut(response)}`, 'dim');
}

export function showSummaries(callbacks: CallbackSummary[]): void {
  table(
    ['REQUESTED', 'TENANT', 'ID', 'REFERENCE', 'TYPE', 'HOST', 'STATUS', 'ATTEMPTS', 'LAST', 'NEXT'],
    callbacks.map((callback) => [
      moment(callback.requestedAt),
      callback.tenant,
      callback.id,
      callback.reference,
      callback.type,
      callback.host,
      { text: statusWithReason(callback), style: statusStyle(callback.status) },
      callback.totalAttempts,
      lastResult(callback),
      callback.nextAttemptAt ? fromNow(callback.nextAttemptAt) : callback.waitingFor && `after ${callback.waitingFor}`,
    ]),
  );
}
