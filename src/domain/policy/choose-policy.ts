import { type Rejection, rejectionOf } from '../callback/input.js';
import { MAX_URL_BYTES } from '../callback/limits.js';
import type { Method, Policies, Policy } from './policy.js';
import { DEFAULT_POLICY } from './presets.js';
import { quote } from '../text/quote.js';
import type { Request } from '../callback/request.js';
import { closestName } from '../text/spelling.js';

const METHODS_WITH_A_BODY: Method[] = ['POST', 'PUT', 'PATCH'];

/** Chooses the policy that a callback keeps for life. `fallbackName` is the endpoint's policy, or else the tenant's. */
export function choosePolicy(policies: Policies, request: Request, fallbackName?: string): Policy | Rejection {
  const name = request.policy ?? fallbackName ?? DEFAULT_POLICY;
  const named = policies.get(name) ?? policies.get(name.trim().toLowerCase());
  if (!named) return rejectionOf(request, 'unknown_policy', unknownPolicy(name, [...policies.keys()], request));

  const policy = withOverrides(named, request);
  if (policy.ladder.length === 0 && policy.maxAttempts > 1) {
    const message = `maxAttempts ${policy.maxAttempts} needs a step to wait; write a ladder such as ["5s"]`;
    return rejectionOf(request, 'invalid', message);
  }
  if (
    METHODS_WITH_A_BODY.includes(policy.method) &&
    request.unknownFields &&
    !request.body &&
    request.form === undefined
  ) {
    const unknown = request.unknownFields.map(quote).join(', ');
    const message = `this ${policy.method} has no body, and a field that is not known: ${unknown}; write the content as body, or "body": "" for none`;
    return rejectionOf(request, 'invalid', message);
  }
  if (policy.method === 'GET' && request.form && (request.url?.length ?? 0) + request.form.length >= MAX_URL_BYTES) {
    return rejectionOf(
      request,
      'too_large',
      'form takes the URL of this GET over the limit of 8 KiB; send less, or POST it',
    );
  }
  return policy;
}

function withOverrides(policy: Policy, request: Request): Policy {
  const { ladder, maxAttempts = ladder && ladder.length + 1, ack, timeout, method } = request;
  const overrides: Partial<Policy> = { ladder, maxAttempts, ack, timeout, method };
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return given.length === 0 ? policy : { ...policy, ...Object.fromEntries(given) };
}

function unknownPolicy(name: string, names: string[], request: Request): string {
  const subject = request.policy === undefined ? "the tenant's or endpoint's policy" : 'policy';
  const advice = closestName(name, names) ?? `one of ${names.slice(0, 30).join(', ')}`;
  return `${subject} ${quote(name)} does not exist; write ${advice}, or define it in callbackd.yaml`;
}
