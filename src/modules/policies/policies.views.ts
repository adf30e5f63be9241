import { formatDuration } from '../../domain/text/duration.js';
import type { Policy } from '../../domain/policy/policy.js';
import type { PolicyView } from './policies.schemas.js';

export function policyView(policy: Policy): PolicyView {
  const { name, ladder, maxAttempts, jitter, ack, method, connectTimeout, timeout, giveUpOn } = policy;
  return {
    name,
    ladder: ladder.map(formatDuration),
    maxAttempts,
    jitter,
    ack,
    method,
    connectTimeout: formatDuration(connectTimeout),
    timeout: formatDuration(timeout),
    giveUpOn,
  };
}
