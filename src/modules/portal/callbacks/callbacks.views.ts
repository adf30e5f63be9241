import type { ErrorCode } from '../../../domain/callback/attempt.js';
import { EVERY_ENDPOINT } from '../../../domain/callback/ids.js';
import type * as Staff from '../../callbacks/callbacks.schemas.js';
import type { AttemptView, CallbackSummary, CallbackView } from './callbacks.schemas.js';

// Each view picks its fields from the one for staff, which has masked the credentials already.

const WAITING_FOR = { reply: 'reply', lane: 'earlier_callback', resume: 'resume', destination: 'receiver' } as const;
/** The details of the other errors can name the platform's proxy, settings or private addresses. */
const ABOUT_THE_RECEIVER: ReadonlySet<ErrorCode | null> = new Set([
  'bad_status',
  'not_acknowledged',
  'tls_failure',
  'bad_reply',
] as const);

export function summaryView(view: Staff.CallbackSummary, endpoint: string | null): CallbackSummary {
  const { id, webhookId, reference, type, status, reason, totalAttempts, lastStatusCode, lastError } = view;
  const { requestedAt, nextAttemptAt, finishedAt } = view;
  return {
    id,
    webhookId,
    reference,
    type,
    endpoint: endpoint === EVERY_ENDPOINT ? null : endpoint,
    host: endpoint === null ? view.host : null,
    waitingFor: view.waitingFor && WAITING_FOR[view.waitingFor],
    status,
    reason,
    totalAttempts,
    lastStatusCode,
    lastError,
    requestedAt,
    nextAttemptAt,
    finishedAt,
  };
}

export function callbackView(view: Staff.CallbackView, canRetry: boolean): CallbackView {
  const { endpoint, method, headers, contentType, body, bodyBase64, form, ack, timeout, erased } = view;
  return {
    ...summaryView(view, endpoint),
    url: endpoint === null ? view.url : null,
    method,
    headers,
    contentType,
    body,
    bodyBase64,
    form,
    ack,
    timeout,
    erased,
    canRetry,
    attempts: view.attempts.map(attemptView),
  };
}

function attemptView({
  url,
  startedAt,
  durationMs,
  statusCode,
  error,
  detail,
  response,
  location,
}: Staff.AttemptView): AttemptView {
  return {
    url,
    startedAt,
    durationMs,
    statusCode,
    error,
    detail: ABOUT_THE_RECEIVER.has(error) ? detail : null,
    response,
    location,
  };
}
