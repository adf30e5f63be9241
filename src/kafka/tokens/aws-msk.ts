import { withTimeout } from '../../runtime/with-timeout.js';
import { type IssuedToken, RenewingToken } from './renewing-token.js';
import type { TokenSource } from './token-source.js';

const SIGNER = 'aws-msk-iam-sasl-signer-js';
const TIMEOUT_MS = 10_000;
const REGION_IN_BROKER = /\.kafka(?:-serverless)?\.([a-z\d-]+)\.amazonaws\.com(?:\.cn)?:/i;

/** Tokens for Amazon MSK, which AWS's signer makes from the credentials that AWS's SDK finds. */
export function awsMskTokens(brokers: string[]): TokenSource {
  return new RenewingToken(async (): Promise<IssuedToken> => {
    const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js').catch(() => {
      throw new Error(
        `aws-msk-iam needs the optional package ${SIGNER}, which can't be loaded; install it beside callbackd`,
      );
    });
    // The token is for the cluster's region, which need not be the one that this process runs in.
    const region =
      REGION_IN_BROKER.exec(brokers.join())?.[1] ?? process.env.AWS_REGION ?? process.env.AWS_DEFAULT_REGION;
    if (!region) throw new Error("the brokers' names do not show the cluster's region; set AWS_REGION");

    const signed = await withTimeout(TIMEOUT_MS, generateAuthToken({ region })).catch(({ message }: Error) => {
      throw new Error(`AWS gave no credentials (${message}); give this process an IAM role, or AWS_ACCESS_KEY_ID`);
    });
    return { value: signed.token, lifeMs: signed.expiryTime - Date.now() };
  });
}
