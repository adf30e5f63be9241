import type { AttemptView } from '../api/types.js';

type ErrorCode = NonNullable<AttemptView['error']>;

const NAMES: Record<ErrorCode, string> = {
  bad_status: 'Wrong status',
  not_acknowledged: 'Not acknowledged',
  dns_failure: 'Host not found',
  connection_refused: 'Connection refused',
  connection_failed: 'Connection failed',
  connection_reset: 'Connection reset',
  connect_timeout: 'Connect timed out',
  timeout: 'Timed out',
  tls_failure: 'TLS failed',
  bad_reply: 'Unreadable reply',
  auth_failure: 'No OAuth2 token',
  blocked_address: 'Address blocked',
};

/** Names the result of an attempt in two or three words. */
export function resultName(statusCode: number | null, error: ErrorCode | null): string {
  if (statusCode === null) return error ? NAMES[error] : '';
  return error && error !== 'bad_status' ? `${statusCode}, ${NAMES[error].toLowerCase()}` : `HTTP ${statusCode}`;
}

export const errorName = (error: ErrorCode): string => NAMES[error];
