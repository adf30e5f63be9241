import { z } from 'zod';
import { text } from '../../api/fields.js';
import { fingerprint, serial, signingSecret } from '../../tenants/changes/fields.js';
import { etag, preconditionHeaders } from './tenants.schemas.js';

export const rotationHeaders = preconditionHeaders.extend({
  'idempotency-key': z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('A repeat with the same key within an hour adds nothing, and returns the same secret'),
});
export type RotationHeaders = z.output<typeof rotationHeaders>;

export const rotationSchema = z
  .strictObject({
    secret: signingSecret.optional().describe('The new secret. Left out, one is generated'),
    serial: serial.optional().describe("For `wechatpay-v3`: the new key's serial. Generated with the key"),
  })
  .meta({ id: 'Rotation' });
export type RotationBody = z.output<typeof rotationSchema>;

export const finishRotationSchema = z.strictObject({
  fingerprint: fingerprint.optional().describe('The secret to keep. Left out, it is the newest'),
});
export type FinishRotation = z.output<typeof finishRotationSchema>;

export const newSecretSchema = z
  .object({
    secret: text.describe('For the receiver, and shown only here. Null for a private key, which is never shown'),
    publicKey: text.describe('For the receiver, if the secret is a private key'),
    serial: text,
    fingerprint: z.string(),
    signs: z.boolean().describe('False if it signs only once the rotation is finished'),
    etag,
  })
  .meta({ id: 'NewSecret' });
export type NewSecretView = z.infer<typeof newSecretSchema>;
