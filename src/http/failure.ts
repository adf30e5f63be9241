import { errors } from 'undici';
import type { AttemptResult, ErrorCode } from '../domain/callback/attempt.js';

/** Says why there is no complete reply. With no `error` code, the fault is ours. The message is shown to users. */
export class SendFailure extends Error {
  constructor(
    readonly error: ErrorCode | undefined,
    detail: string,
  ) {
    super(detail);
  }

  result(): AttemptResult {
    const { error, message: detail } = this;
    return error ? { kind: 'unreachable', error, detail } : { kind: 'interrupted', detail };
  }
}

export const NO_DESCRIPTOR = 'this process has no file descriptor left; raise its limit (ulimit -n)';
const CLOSED = 'the receiver closed the connection before its reply was complete';
const BY_CODE: Record<string, [ErrorCode | undefined, string]> = {
  ECONNREFUSED: ['connection_refused', 'the connection was refused: nothing listens on that port'],
  ECONNRESET: ['connection_reset', 'the receiver reset the connection'],
  EPIPE: ['connection_reset', CLOSED],
  UND_ERR_SOCKET: ['connection_reset', CLOSED],
  ETIMEDOUT: ['connection_failed', 'the host stopped answering'],
  EHOSTUNREACH: ['connection_failed', 'there is no route to the host'],
  ENETUNREACH: ['connection_failed', "there is no route to the host's network"],
  UND_ERR_HEADERS_OVERFLOW: ['bad_reply', "the reply's headers are too large"],
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: ['bad_reply', "the reply's body is shorter than its Content-Length"],
  UND_ERR_INVALID_ARG: ['connection_failed', "the request has a header that HTTP can't carry"],
  EMFILE: [undefined, NO_DESCRIPTOR],
  ENFILE: [undefined, 'this machine has no file descriptor left'],
  ENOBUFS: [undefined, 'this machine has no socket buffer left'],
  ENOMEM: [undefined, 'this machine has no memory left for a socket'],
};

const UNTRUSTED = "the receiver's certificate is not signed by a trusted authority; for a private one, set tls.ca";
const UNCHAINED =
  "the receiver's certificate leads to no trusted authority: it sends no intermediate certificate, or its authority is a private one, for which set tls.ca";
const TLS_BY_CODE: Record<string, string> = {
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNCHAINED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNCHAINED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  CERT_HAS_EXPIRED: "the receiver's certificate has expired",
  CERT_NOT_YET_VALID: "the receiver's certificate is not valid yet",
  ERR_TLS_CERT_ALTNAME_INVALID: "the receiver's certificate is for another host",
  ERR_SSL_WRONG_VERSION_NUMBER: 'the receiver does not speak TLS on that port; is the URL meant to be http?',
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: 'the receiver wants a client certificate; set tls.cert and tls.key',
  ERR_SSL_SSLV3_ALERT_HANDSHAKE_FAILURE:
    'the receiver refused the TLS handshake: it wants a client certificate, or has no cipher in common with us',
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: "the receiver does not trust the client certificate's authority",
};

/** Only the error's code is quoted, because its message may hold a header or a part of the reply. */
export function failureOf(thrown: unknown): SendFailure {
  if (thrown instanceof SendFailure) return thrown;
  if (thrown instanceof errors.HTTPParserError) return new SendFailure('bad_reply', 'the reply is not valid HTTP/1.1');
  const code = codeOf(thrown);
  if (code.startsWith('ERR_SSL_')) return tlsFailureOf(thrown);
  // For an IPv6 address, the same code only means that this machine has no IPv6.
  if (code === 'EADDRNOTAVAIL' && !(thrown as { address?: string }).address?.includes(':')) {
    return new SendFailure(undefined, 'this machine has no local port left');
  }
  return new SendFailure(...(BY_CODE[code] ?? ['connection_failed', `the connection failed (${code})`]));
}

export function tlsFailureOf(thrown: unknown): SendFailure {
  // OpenSSL 3.2 renamed these alerts.
  const code = codeOf(thrown).replace('SSL/TLS_ALERT', 'SSLV3_ALERT');
  return new SendFailure('tls_failure', TLS_BY_CODE[code] ?? `the TLS handshake failed (${code})`);
}

export function codeOf(thrown: unknown): string {
  const { code, name } = thrown as NodeJS.ErrnoException;
  return code ?? name;
}
