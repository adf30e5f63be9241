import type {
  AttemptView,
  CallbackSummary,
  CallbackView,
  CommandView,
} from '../../modules/callbacks/callbacks.schemas.js';
import { printFields, printTable } from './table.js';
import { print, statusStyle } from './terminal.js';
import { fromNow, lastResult, formatTime, describeStatus, statusWithReason, describeAttempt } from './format.js';

const SHOWN_CHARACTERS = 200;

function truncate(text: string | null): string | undefined {
  if (!text) return undefined;
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}… (--json has the rest)` : text;
}

function pairs(map: object | null): string {
  return Object.entries(map ?? {})
    .map(([name, value]) => `${name}=${String(value)}`)
    .join(' ');
}

export function showCallback(callback: CallbackView): void {
  const { method, url, endpoint, route, requestedAt, policy, ladder, maxAttempts } = callback;
  printFields([
    ['id', callback.id],
    ['tenant', callback.tenant],
    ['status', { text: describeStatus(callback), style: statusStyle(callback.status) }],
    ['reference', callback.reference],
    ['type', callback.type],
    ['to', `${method} ${route?.url ?? url ?? `endpoint ${endpoint}`}`],
    ['endpoint', (route ?? url) && endpoint],
    ['in place of', route?.inPlaceOf && route.inPlaceOf + (route.once ? ', in this round only' : '')],
    ['credentials', route?.withCredentials === false ? 'not sent, as this is another origin' : null],
    ['body', callback.erased ? '(erased)' : truncate(callback.body)],
    ['body, base64', truncate(callback.bodyBase64)],
    ['form', truncate(pairs(callback.form))],
    ['policy', `${policy}: ladder ${ladder.join(' ') || 'none'}, attempts ${maxAttempts} at most`],
    ['ordering key', callback.orderingKey],
    ['metadata', truncate(pairs(callback.metadata))],
    ['webhook-id', callback.callbacks ? null : callback.webhookId],
    ['requested', `${formatTime(requestedAt)}, ${fromNow(requestedAt)}`],
    ['expires', callback.expiresAt && formatTime(callback.expiresAt)],
    ...callback.warnings.map((warning): [string, string] => ['warning', warning]),
  ]);

  let previous: AttemptView | undefined;
  for (const attempt of callback.attempts) {
    if (attempt.round !== previous?.round || attempt.url !== previous.url) {
      print();
      print(`Round ${attempt.round}, to ${attempt.url}`, 'bold');
    }
    showAttempt(attempt);
    previous = attempt;
  }
  if (callback.commands.length > 0) {
    print();
    print('Commands', 'bold');
    callback.commands.forEach(showCommand);
  }
  if (callback.callbacks?.length) {
    print();
    showSummaries(callback.callbacks);
  }
}

function showCommand({ action, at, by, result, dueAt }: CommandView): void {
  const time = dueAt ? ` to ${formatTime(dueAt)}` : '';
  print(`     ${formatTime(at)}  ${action}${time}, by ${by}: ${result === 'applied' ? 'applied' : 'too late'}`);
}

export function showAttempt(attempt: AttemptView): void {
  const { number, startedAt, durationMs, error, response, location } = attempt;
  const lead = `${String(number).padStart(3)}  ${formatTime(startedAt)}  ${String(Math.round(durationMs)).padStart(5)} ms  `;
  print(lead + describeAttempt(attempt), error ? undefined : 'green');
  if (location) print(`${' '.repeat(lead.length)}redirect to: ${truncate(location)}`, 'dim');
  if (response) print(`${' '.repeat(lead.length)}reply: ${truncate(response)}`, 'dim');
}

export function showSummaries(callbacks: CallbackSummary[]): void {
  printTable(
    ['REQUESTED', 'TENANT', 'ID', 'REFERENCE', 'TYPE', 'HOST', 'STATUS', 'ATTEMPTS', 'LAST', 'NEXT'],
    callbacks.map((callback) => [
      formatTime(callback.requestedAt),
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
