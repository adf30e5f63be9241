import { isUtf8 } from 'node:buffer';
import { parse } from 'node:querystring';
import type { Attempt } from '../../domain/callback/attempt.js';
import { type AcceptedCallback, isOpen, type State } from '../../domain/callback/callback.js';
import { type HandledCommand, isDescribed } from '../../domain/commands/command-log.js';
import { formatDuration } from '../../domain/text/duration.js';
import { requestIdOf, webhookIdOf } from '../../domain/callback/ids.js';
import { maskHeaders, maskUrl } from '../../domain/secrets/mask.js';
import { quote } from '../../domain/text/quote.js';
import { urlOf } from '../../domain/replay/replay.js';
import type { Request } from '../../domain/callback/request.js';
import { RESERVED_HEADERS } from '../../http/call.js';
import type { CallbackHistory } from '../../mongo/callbacks/history.js';
import type { ListedCallback } from '../../mongo/search/callbacks.js';
import type { AttemptView, CallbackSummary, CallbackView, CommandView } from './callbacks.schemas.js';
import { policyView } from '../policies/policies.views.js';
import { effectiveState, stageText } from './fan-out-state.js';
import type { NextRoute, NextAttempt } from './next-attempt.js';
import { iso, isoOrNull } from '../../api/fields.js';

export function callbackView(history: CallbackHistory, { route, blockedBy, behind, hosts }: NextAttempt): CallbackView {
  const { callback, children, log } = history;
  const { request, policy } = callback.accepted;
  const { name, ...rules } = policyView(policy);
  const state = effectiveState(history);
  const host = (isOpen(state) && route?.host) || state.host;
  const url = route?.replaces ? route.url : urlOf(callback);
  return {
    ...summaryView({ ...asListed(callback), state: { ...state, host } }),
    requestId: requestIdOf(request.id),
    url: maskedOrNull(url),
    originalUrl: url === request.url ? null : maskedOrNull(request.url),
    endpoint: request.endpoint ?? null,
    route: route ? routeView(route) : null,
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
    blockedBy: blockedBy ?? null,
    behind: behind ?? null,
    stage: stageText(history),
    // An attempt whose save lost a version conflict is appended later, so the stored log may be out of order.
    attempts: log.toSorted((a, b) => a.startedAt - b.startedAt).map(attemptView),
    commands: callback.state.commands?.filter(isDescribed).map(commandView) ?? [],
    callbacks: callback.state.endpoints ? children.map((child) => childView(child, hosts?.get(child.key))) : null,
  };
}

function childView(child: AcceptedCallback, host = child.state.host): CallbackSummary {
  return summaryView({ ...asListed(child), state: { ...child.state, host } });
}

function routeView({ url, replaces, withCredentials }: NextRoute): CallbackView['route'] {
  return { url: maskUrl(url), inPlaceOf: maskedOrNull(replaces?.url), once: replaces?.once ?? false, withCredentials };
}

function commandView({ action, handledAt, by, result, id, dueAt, newRound }: HandledCommand): CommandView {
  const details = { commandId: id, dueAt: isoOrNull(dueAt), newRound: newRound ?? null };
  return { action, at: iso(handledAt), by: by.name, byKind: by.kind, result, ...details };
}

function asListed({ key, accepted: { request, requestedAt }, state }: AcceptedCallback): ListedCallback {
  const { tenant, id, reference, type } = request;
  return { key, tenant, id, reference, type, requestedAt, state };
}

export function summaryView({ key, tenant, id, reference, type, requestedAt, state }: ListedCallback): CallbackSummary {
  const hasDueTime = isOpen(state) && !state.claimed && !state.parked;
  return {
    id,
    tenant,
    webhookId: webhookIdOf(key),
    reference: reference ?? null,
    type: type ?? null,
    host: state.host ?? null,
    status: state.status,
    reason: state.reason ?? null,
    waitingFor: waitingFor(state),
    round: state.round,
    roundAttempts: state.attempts,
    totalAttempts: state.totalAttempts,
    lastStatusCode: state.last?.statusCode ?? null,
    lastError: state.last?.error ?? null,
    requestedAt: iso(requestedAt),
    nextAttemptAt: hasDueTime ? isoOrNull(state.dueAt) : null,
    finishedAt: isoOrNull(state.finishedAt),
    erased: state.erased ?? false,
  };
}

function waitingFor({ claimed, parked }: State): CallbackSummary['waitingFor'] {
  if (claimed) return 'reply';
  return parked === 'pause' ? 'resume' : (parked ?? null);
}

export function maskedOrNull(url: string | undefined): string | null {
  return url === undefined ? null : maskUrl(url);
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
  // An attempt that was stored in format 1 has the tokens in its query unmasked.
  const url = maskUrl(attempt.url);
  const { statusCode = null, error = null, detail = null, response = null, location = null } = attempt;
  return { round, number, url, startedAt: iso(startedAt), durationMs, statusCode, error, detail, response, location };
}
