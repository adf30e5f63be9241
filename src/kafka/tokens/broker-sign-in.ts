import type { Settings } from '../../config/settings.js';
import { awsMskTokens } from './aws-msk.js';
import { clientCredentials } from './client-credentials.js';
import { tokenFile, type TokenSource } from './token-source.js';

/** What SASL's OAUTHBEARER mechanism needs. */
export interface BearerSignIn {
  tokens: TokenSource;
  extensions: Record<string, string>;
  /** What to check if a broker refuses the token. */
  advice: string;
}

/** A process has many clients, and replaces them after errors. They all share one token. */
const signIns = new WeakMap<Settings, BearerSignIn | undefined>();

/** Returns undefined unless the brokers take a token. */
export function bearerSignIn(settings: Settings): BearerSignIn | undefined {
  if (!signIns.has(settings)) signIns.set(settings, newSignIn(settings));
  return signIns.get(settings);
}

function newSignIn(settings: Settings): BearerSignIn | undefined {
  const { kafkaSaslMechanism: mechanism, kafkaOauthTokenFile: path, kafkaOauthExtensions: extensions = {} } = settings;
  if (mechanism === 'aws-msk-iam') {
    const advice = "check that the IAM role may do kafka-cluster:Connect, and that the port is the IAM listener's";
    return { tokens: awsMskTokens(settings.kafkaBrokers), extensions, advice };
  }
  if (mechanism !== 'oauthbearer') return undefined;
  const advice =
    "check the token's issuer, audience and expiry against the listener's, and CALLBACKD_KAFKA_OAUTH_EXTENSIONS";
  if (path) return { tokens: tokenFile(path, 'CALLBACKD_KAFKA_OAUTH_TOKEN_FILE'), extensions, advice };
  const tokens = clientCredentials({
    tokenUrl: settings.kafkaOauthTokenUrl!,
    clientId: settings.kafkaSaslUsername!,
    clientSecret: settings.kafkaSaslPassword!,
    scope: settings.kafkaOauthScope,
    variable: 'CALLBACKD_KAFKA_OAUTH_TOKEN_URL',
  });
  return { tokens, extensions, advice };
}
