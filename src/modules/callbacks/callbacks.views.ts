import { isUtf8 } from 'node:buffer';
import { parse } from 'node:querystring';
import type { Attempt } from '../../domain/callback/attempt.js';
import { isParent, type State, type Status } from '../../domain/callback/callback.js';
import { formatDuration } from '../../domain/text/duration.js';
import { requestIdOf } from '../../domain/callback/ids.js';
import { maskHeaders, maskUrl } from '../../domain/secrets/mask.js';
import { quote } from '../../domain/text/quote.js';
import { urlOf } from '../../domain/replay/replay.js';
import type { Request } from '../../domain/callback/request.js';
import { RESERVED_HEADERS } from '../../http/call.js';
import type { CallbackFamily, CallbackHistory } from '../../mongo/callbacks/history.js';
import type { AttemptView, CallbackView } from './callbacks.schemas.js';
import { policyView } from '../policies/policies.views.js';
import { listed, summaryView } from './summary.views.js';
import { iso, isoOrNull } from '../../api/views/time.js';

const FURTHEST_FIRST: Status[] = ['retrying', 'pending', 'scheduled', 'failed', 'expired', 'cancelled', 'delivered'];

export function callbackView(history: CallbackHistory): CallbackView {
  const { callback, children, log } = history;
  const { request, policy } = callback.accepted;
  const { name, ...rules } = policyView(policy);
  const state = stateOf(history);
  const url = urlOf(callback);
  return {
    ...summaryView({ ...listed(callback), state }),
    requestId: requestIdOf(request.id),
    url: maskedOrNull(url),
    originalUrl: url === request.url ? null : maskedOrNull(request.url),
    endpoint: request.endpoint ?? null,
    headers: maskHeaders(request.headers ?? {}),
    contentType: request.contentType ?? null,
    ...contentOf(request),
    policy: name,
    ...rules,
    deliverAt: isoOrNull(request.deliverAt),
    delay: request.delay === undefined ? null : formatDuration(request.delay),
    expiresAt: isoOrNull(request.expiresAt),
    orderingKey: request.orderingKey ?? null,
    metadata: request.metadata ?? {},
    warnings: warningsOf(request),
    heldSince: isoOrNull(state.heldSince),
    // An attempt whose save lost is logged late.
    attempts: log.toSorted((a, b) => a.startedAt - b.startedAt).map(attemptView),
    callbacks: callback.state.endpoints ? children.map((child) => summaryView(listed(child))) : null,
  };
}

export function maskedOrNull(url: string | undefined): string | null {
  return url === undefined ? null : maskUrl(url);
}

/** A fan-out's own state is only a record of its endpoints, so it is shown as the worst of its callbacks. */
export function stateOf({ callback: { state }, children }: CallbackFamily): State {
  if (!isParent(state)) return state;
  const states = children.map((child) => child.state);
  if (states.length < (state.endpoints?.length ?? 0) && state.status !== 'cancelled') {
    states.push({ ...state, status: 'pending', finishedAt: undefined });
  }
  const rank = ({ status }: State): number => FURTHEST_FIRST.indexOf(status);
  const [worst = state] = states.sort((a, b) => rank(a) - rank(b) || (b.finishedAt ?? 0) - (a.finishedAt ?? 0));
  return { ...worst, host: undefined, erased: state.erased };
}

function warningsOf({ unknownFields = [], headers = {} }: Request): string[] {
  const unsent = Object.keys(headers).filter((name) => RESERVED_HEADERS.has(name.toLowerCase()));
  return [
    ...unknownFields.map((field) => `the field ${quote(field)} is not known, and was ignored`),
    ...unsent.map((name) => `the header ${quote(name)} is for callbackd to set, and was ignored`),
  ];
}

function contentOf({ body, form }: Request): Pick<CallbackView, 'body' | 'bodyBase64' | 'form'> {
  const isText = body !== undefined && isUtf8(body);
  return {
    body: isText ? body.toString() : null,
    bodyBase64: body && !isText ? body.toString('base64') : null,
    form: form === undefined ? null : (parse(form, '&', '=', { maxKeys: 0 }) as CallbackView['form']),
  };
}

function attemptView(attempt: Attempt): AttemptView {
  const { round, number, startedAt, durationMs } = attempt;
  // An earlier release logged a query's token in the clear.
  const url = maskUrl(attempt.url);
  const { statusCode = null, error = null, detail = null, response = null, location = null } = attempt;
  return { round, number, url, startedAt: iso(startedAt), durationMs, statusCode, error, detail, response, location };
}
