import { ANSWER_NOTE, HANDLE_NOTE, RAW_BODY_NOTE, type Recipe, TOLERANCE_NOTE, type Verification } from './recipe.js';

const IS_RECENT = `def is_recent(timestamp):
    # ${TOLERANCE_NOTE}
    return timestamp.isdecimal() and abs(time.time() - int(timestamp)) <= 300`;

const INVALID_SIGNATURE = 'from cryptography.exceptions import InvalidSignature';

const VERIFIERS: Record<Verification, { modules: string[]; libraries?: string[]; functions: string[] }> = {
  'standard-hmac': {
    modules: ['base64', 'hmac', 'time'],
    functions: [
      IS_RECENT,
      `def is_signed_with(secret, headers, body):
    timestamp = headers.get("webhook-timestamp", "")
    signed = f"{headers['webhook-id']}.{timestamp}.".encode() + body
    key = base64.b64decode(secret.removeprefix("whsec_") + "==")
    expected = b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256"))
    signatures = headers.get("webhook-signature", "").encode().split()
    return is_recent(timestamp) and any(hmac.compare_digest(given, expected) for given in signatures)`,
    ],
  },
  'standard-ed25519': {
    modules: ['base64', 'time'],
    libraries: [INVALID_SIGNATURE, 'from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey'],
    functions: [
      IS_RECENT,
      `def is_signed_with(public_key, headers, body):
    timestamp = headers.get("webhook-timestamp", "")
    signed = f"{headers['webhook-id']}.{timestamp}.".encode() + body
    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public_key.removeprefix("whpk_")))
    for given in headers.get("webhook-signature", "").split():
        if given.startswith("v1a,"):
            try:
                key.verify(base64.b64decode(given[4:]), signed)
                return is_recent(timestamp)
            except (InvalidSignature, ValueError):
                pass
    return False`,
    ],
  },
  stripe: {
    modules: ['hmac', 'time'],
    functions: [
      IS_RECENT,
      `def is_signed_with(secret, headers, body):
    first, *signatures = headers.get("stripe-signature", "").split(",")
    timestamp = first.removeprefix("t=")
    expected = "v1=" + hmac.digest(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hex()
    return is_recent(timestamp) and any(hmac.compare_digest(given.encode(), expected.encode()) for given in signatures)`,
    ],
  },
  github: {
    modules: ['hmac'],
    functions: [
      `def is_signed_with(secret, headers, body):
    expected = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return hmac.compare_digest(headers.get("x-hub-signature-256", "").encode(), expected.encode())`,
    ],
  },
  'wechatpay-v3': {
    modules: ['base64', 'time'],
    libraries: [
      INVALID_SIGNATURE,
      'from cryptography.hazmat.primitives import hashes, serialization',
      'from cryptography.hazmat.primitives.asymmetric import padding',
    ],
    functions: [
      IS_RECENT,
      `def is_signed_with(public_key, headers, body):
    timestamp = headers.get("Wechatpay-Timestamp", "")
    signed = f"{timestamp}\\n{headers['Wechatpay-Nonce']}\\n".encode() + body + b"\\n"
    key = serialization.load_pem_public_key(public_key.encode())
    try:
        signature = base64.b64decode(headers.get("Wechatpay-Signature", ""))
        key.verify(signature, signed, padding.PKCS1v15(), hashes.SHA256())
    except (InvalidSignature, ValueError):
        return False
    return is_recent(timestamp)`,
    ],
  },
};

const CHECK = `
        # ${RAW_BODY_NOTE}
        if not any(is_signed_with(key, self.headers, body) for key in KEYS):
            return self.answer(401, "text/plain", "bad signature")`;

export function pythonSample({ verification, keysNote, answer }: Recipe): string {
  const { modules = [], libraries = [], functions = [] } = verification ? VERIFIERS[verification] : {};
  const head = [
    `# Run with: ${libraries.length > 0 ? 'pip install cryptography && ' : ''}python3 receiver.py`,
    ...[...modules, 'os'].sort().map((name) => `import ${name}`),
    'from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer',
    ...(libraries.length > 0 ? ['', ...libraries] : []),
    ...(verification
      ? [
          '',
          `# ${keysNote}`,
          'KEYS = [key.strip() for key in os.environ.get("WEBHOOK_KEYS", "").split(",") if key.strip()]',
        ]
      : []),
  ];
  const receiver = `class Receiver(BaseHTTPRequestHandler):
    def receive(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))${verification ? CHECK : ''}

        # ${HANDLE_NOTE}
        print("received", self.headers["webhook-id"], len(body))

        # ${ANSWER_NOTE}
        self.answer(${answer.status}, "${answer.contentType}", ${JSON.stringify(answer.body)})

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = receive

    def answer(self, status, content_type, text):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())`;
  const start = `address = (os.environ.get("BIND_ADDRESS", "127.0.0.1"), int(os.environ.get("PORT", 3000)))
ThreadingHTTPServer(address, Receiver).serve_forever()\n`;
  return [head.join('\n'), ...functions, receiver, start].join('\n\n\n');
}
