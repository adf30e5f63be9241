import type { settingsSchema } from './settings-schema.js';

type Key = keyof typeof settingsSchema.shape;
type Written = Partial<Record<Key, string>>;

/** One way to sign in: the settings that it must have, and those that it may. */
interface Method {
  name: string;
  needs: Key[];
  takes?: Key[];
}

const USER: Key[] = ['kafkaSaslUsername', 'kafkaSaslPassword'];
const KAFKA_OAUTH: Key[] = ['kafkaOauthTokenUrl', 'kafkaOauthScope', 'kafkaOauthTokenFile', 'kafkaOauthExtensions'];
const REGISTRY_CLIENT: Key[] = [
  'schemaRegistryOauthTokenUrl',
  'schemaRegistryOauthClientId',
  'schemaRegistryOauthClientSecret',
];
const REGISTRY_TOKENS: Key[] = [
  'schemaRegistryToken',
  'schemaRegistryOauthTokenFile',
  'schemaRegistryOauthScope',
  ...REGISTRY_CLIENT,
];
const REGISTRY_TLS: Key[] = ['schemaRegistryTlsCa', 'schemaRegistryTlsCert', 'schemaRegistryTlsKey'];

/**
 * Finds what is missing from the settings for signing in to Kafka and to the registry, and what would be ignored, which
 * is an error because whoever set it expects another way of signing in.
 */
export function signInProblems(written: Written, variableOf: (key: Key) => string): string[] {
  const isSet = (key: Key): boolean => written[key] !== undefined;
  const check = ({ name, needs, takes = [] }: Method, related: Key[]): string[] => [
    ...needs.filter((key) => !isSet(key)).map((key) => `${name} needs ${variableOf(key)}; set that too`),
    ...related
      .filter((key) => isSet(key) && !needs.includes(key) && !takes.includes(key))
      .map((key) => `${variableOf(key)} is not used with ${name}; unset one of them`),
  ];
  /** The method that the first of these settings to be set calls for. */
  const calledFor = (keys: Key[], needs: Key[], takes?: Key[]): Method | undefined => {
    const key = keys.find(isSet);
    return key && { name: variableOf(key), needs, takes };
  };

  const mechanism = written.kafkaSaslMechanism?.toLowerCase();
  const kafkaMethod = (): Method | undefined => {
    const name = `${variableOf('kafkaSaslMechanism')}=${mechanism}`;
    if (mechanism === undefined) return calledFor(KAFKA_OAUTH, ['kafkaSaslMechanism'], [...USER, ...KAFKA_OAUTH]);
    if (mechanism === 'aws-msk-iam') return { name, needs: [] };
    if (mechanism !== 'oauthbearer') return { name, needs: USER };
    return (
      calledFor(['kafkaOauthTokenFile'], ['kafkaOauthTokenFile'], ['kafkaOauthExtensions']) ?? {
        name: `${name} without a token file`,
        needs: ['kafkaOauthTokenUrl', ...USER],
        takes: KAFKA_OAUTH,
      }
    );
  };

  const url = written.schemaRegistryUrl ?? '';
  const registryMethod = /^[^/]*\/\/[^/]*@/.test(url)
    ? { name: `the user in ${variableOf('schemaRegistryUrl')}`, needs: [] }
    : (calledFor(['schemaRegistryToken'], ['schemaRegistryToken']) ??
      calledFor(['schemaRegistryOauthTokenFile'], ['schemaRegistryOauthTokenFile']) ??
      calledFor(REGISTRY_TOKENS, REGISTRY_CLIENT, REGISTRY_TOKENS));
  const plainHttp = { name: `http:// in ${variableOf('schemaRegistryUrl')}`, needs: [] };

  const methods: [Method | undefined, related: Key[]][] = [
    [kafkaMethod(), [...USER, ...KAFKA_OAUTH]],
    [registryMethod, REGISTRY_TOKENS],
    [calledFor([...REGISTRY_TOKENS, ...REGISTRY_TLS, 'schemaRegistryHeaders'], ['schemaRegistryUrl']), []],
    [calledFor(REGISTRY_TLS.slice(1), REGISTRY_TLS.slice(1)), []],
    [/^http:/i.test(url) ? plainHttp : undefined, REGISTRY_TLS],
  ];
  return methods.flatMap(([method, related]) => (method ? check(method, related) : []));
}
