import {
  ANSWER_NOTE,
  HANDLE_NOTE,
  program,
  RAW_BODY_NOTE,
  type Recipe,
  TOLERANCE_NOTE,
  type Verification,
} from './recipe.js';

const IS_RECENT = `// ${TOLERANCE_NOTE}
const isRecent = (timestamp) => Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300;`;

const IS_SAME = `function isSame(given, expected) {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && crypto.timingSafeEqual(a, b);
}`;

const VERIFIERS: Record<Verification, string[]> = {
  'standard-hmac': [
    IS_RECENT,
    IS_SAME,
    `function isSignedWith(secret, headers, body) {
  const { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures = '' } = headers;
  const key = Buffer.from(secret.replace('whsec_', ''), 'base64');
  const mac = crypto.createHmac('sha256', key).update(\`\${id}.\${timestamp}.\`).update(body).digest('base64');
  return isRecent(timestamp) && signatures.split(' ').some((given) => isSame(given, \`v1,\${mac}\`));
}`,
  ],
  'standard-ed25519': [
    IS_RECENT,
    `function isSignedWith(publicKey, headers, body) {
  const { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures = '' } = headers;
  const x = Buffer.from(publicKey.replace('whpk_', ''), 'base64').toString('base64url');
  const key = crypto.createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  const signed = Buffer.concat([Buffer.from(\`\${id}.\${timestamp}.\`), body]);
  const matches = (given) => given.startsWith('v1a,') && crypto.verify(null, signed, key, Buffer.from(given.slice(4), 'base64'));
  return isRecent(timestamp) && signatures.split(' ').some(matches);
}`,
  ],
  stripe: [
    IS_RECENT,
    IS_SAME,
    `function isSignedWith(secret, headers, body) {
  const [time, ...signatures] = (headers['stripe-signature'] ?? '').split(',');
  const timestamp = time.replace('t=', '');
  const mac = crypto.createHmac('sha256', secret).update(\`\${timestamp}.\`).update(body).digest('hex');
  return isRecent(timestamp) && signatures.some((given) => isSame(given, \`v1=\${mac}\`));
}`,
  ],
  github: [
    IS_SAME,
    `function isSignedWith(secret, headers, body) {
  const mac = crypto.createHmac('sha256', secret).update(body).digest('hex');
  return isSame(headers['x-hub-signature-256'] ?? '', \`sha256=\${mac}\`);
}`,
  ],
  'wechatpay-v3': [
    IS_RECENT,
    `function isSignedWith(publicKey, headers, body) {
  const { 'wechatpay-timestamp': timestamp, 'wechatpay-nonce': nonce, 'wechatpay-signature': signature = '' } = headers;
  const signed = Buffer.concat([Buffer.from(\`\${timestamp}\\n\${nonce}\\n\`), body, Buffer.from('\\n')]);
  return isRecent(timestamp) && crypto.verify('sha256', signed, publicKey, Buffer.from(signature, 'base64'));
}`,
  ],
};

const CHECK = `
  // ${RAW_BODY_NOTE}
  if (!keys.some((key) => isSignedWith(key, request.headers, body))) {
    return response.writeHead(401).end('bad signature');
  }`;

export function nodeSample({ verification, keysNote, answer }: Recipe): string {
  return program(
    `// Run with: node receiver.mjs${verification ? "\nimport crypto from 'node:crypto';" : ''}
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';`,
    verification &&
      `// ${keysNote}
const keys = (process.env.WEBHOOK_KEYS ?? '').split(',').map((key) => key.trim()).filter(Boolean);`,
    ...(verification ? VERIFIERS[verification] : []),
    `createServer(async (request, response) => {
  const body = await buffer(request).catch(() => undefined);
  if (!body) return response.destroy();${verification ? CHECK : ''}

  // ${HANDLE_NOTE}
  console.log('received', request.headers['webhook-id'], body.length);

  // ${ANSWER_NOTE}
  response.writeHead(${answer.status}, { 'content-type': '${answer.contentType}' }).end(${JSON.stringify(answer.body)});
}).listen(process.env.PORT ?? 3000, process.env.BIND_ADDRESS ?? '127.0.0.1');`,
  );
}
