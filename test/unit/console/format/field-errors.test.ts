import { expect, it } from 'vitest';
import { invalidFields } from '../../../../console/src/format/field-errors.js';

it.each([
  ['signing.secrets.0', 'is so short', 'Signing secret: is so short.'],
  ['rewriteUrl.to', 'must be a URL', 'New URL prefix: must be a URL.'],
  ['filter.to', 'must be after from', 'Requested before: must be after “Requested from”.'],
  ['auth.clientId', 'is required', 'Client id: is required.'],
  ['tls.key', 'is required with tls.cert', 'Client key: is required with “Client certificate”.'],
  ['concurrency', 'must be whole; write null for no limit', 'Concurrency: must be whole; leave it empty for no limit.'],
  ['url', 'would keep headers.X-Key, auth.token', 'URL: would keep “Header X-Key”, “Token”.'],
  ['url', 'is at auth.shop.example, which is not allowed', 'URL: is at auth.shop.example, which is not allowed.'],
  ['type', '"tls.cert" is unknown', 'Type: "tls.cert" is unknown.'],
])("an error at %s is in the screen's words", (field, detail, message) => {
  expect(invalidFields({ field, detail }).message).toBe(message);
});
