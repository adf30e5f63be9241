import {
  ANSWER_NOTE,
  HANDLE_NOTE,
  program,
  RAW_BODY_NOTE,
  type Recipe,
  TOLERANCE_NOTE,
  type Verification,
} from './recipe.js';

const HEADER = `function request_header(string $name): string
{
    return $_SERVER['HTTP_' . strtoupper(strtr($name, '-', '_'))] ?? '';
}`;

const IS_RECENT = `// ${TOLERANCE_NOTE}
function is_recent(string $timestamp): bool
{
    return abs(time() - (int) $timestamp) <= 300;
}`;

const isSignedWith = (key: string, lines: string): string =>
  `function is_signed_with(string $${key}, string $body): bool\n{\n${lines}\n}`;

const VERIFIERS: Record<Verification, string[]> = {
  'standard-hmac': [
    IS_RECENT,
    isSignedWith(
      'secret',
      `    $timestamp = request_header('webhook-timestamp');
    $key = base64_decode(str_replace('whsec_', '', $secret));
    $mac = hash_hmac('sha256', request_header('webhook-id') . ".$timestamp.$body", $key, true);
    foreach (explode(' ', request_header('webhook-signature')) as $given) {
        if (hash_equals('v1,' . base64_encode($mac), $given)) return is_recent($timestamp);
    }
    return false;`,
    ),
  ],
  'standard-ed25519': [
    IS_RECENT,
    isSignedWith(
      'publicKey',
      `    $timestamp = request_header('webhook-timestamp');
    $key = base64_decode(str_replace('whpk_', '', $publicKey));
    $signed = request_header('webhook-id') . ".$timestamp.$body";
    foreach (explode(' ', request_header('webhook-signature')) as $given) {
        $signature = str_starts_with($given, 'v1a,') ? base64_decode(substr($given, 4)) : '';
        if (strlen($signature) !== SODIUM_CRYPTO_SIGN_BYTES) continue;
        if (sodium_crypto_sign_verify_detached($signature, $signed, $key)) return is_recent($timestamp);
    }
    return false;`,
    ),
  ],
  stripe: [
    IS_RECENT,
    isSignedWith(
      'secret',
      `    $parts = explode(',', request_header('stripe-signature'));
    $timestamp = str_replace('t=', '', $parts[0]);
    $expected = 'v1=' . hash_hmac('sha256', "$timestamp.$body", $secret);
    foreach ($parts as $given) {
        if (hash_equals($expected, $given)) return is_recent($timestamp);
    }
    return false;`,
    ),
  ],
  github: [
    isSignedWith(
      'secret',
      `    return hash_equals('sha256=' . hash_hmac('sha256', $body, $secret), request_header('x-hub-signature-256'));`,
    ),
  ],
  'wechatpay-v3': [
    IS_RECENT,
    isSignedWith(
      'publicKey',
      `    $timestamp = request_header('Wechatpay-Timestamp');
    $signed = "$timestamp\\n" . request_header('Wechatpay-Nonce') . "\\n$body\\n";
    $signature = base64_decode(request_header('Wechatpay-Signature'));
    return is_recent($timestamp) && openssl_verify($signed, $signature, $publicKey, OPENSSL_ALGO_SHA256) === 1;`,
    ),
  ],
};

const check = (keysNote: string): string => `// ${keysNote}
$keys = array_filter(array_map('trim', explode(',', getenv('WEBHOOK_KEYS') ?: '')));
// ${RAW_BODY_NOTE}
if (!array_filter($keys, fn ($key) => is_signed_with($key, $body))) {
    http_response_code(401);
    exit('bad signature');
}`;

const literal = (text: string): string => `'${text.replaceAll(/['\\]/g, '\\$&')}'`;

export function phpSample({ verification, keysNote, answer }: Recipe): string {
  return program(
    '<?php\n// Run with PHP 8: php -S 127.0.0.1:3000 receiver.php',
    HEADER,
    ...(verification ? VERIFIERS[verification] : []),
    "$body = file_get_contents('php://input');",
    verification && check(keysNote),
    `// ${HANDLE_NOTE}
error_log('received ' . request_header('webhook-id') . ' ' . strlen($body));`,
    `// ${ANSWER_NOTE}
http_response_code(${answer.status});
header('content-type: ${answer.contentType}');
echo ${literal(answer.body)};`,
  );
}
