import { describe, expect, it } from 'vitest';
import { environment, loadSettings } from '../../../src/config/settings.js';
import { settingsErrorOf, file, folder } from './files.js';

const load = (variables: Record<string, string>) =>
  loadSettings(Object.fromEntries(Object.entries(variables).map(([name, value]) => [`CALLBACKD_${name}`, value])));
const problems = (variables) => settingsErrorOf(() => load(variables));
const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----';
const [NEW_KEY, OLD_KEY] = [Buffer.alloc(32, 0xfb), Buffer.alloc(32, 1)];

describe('the settings', () => {
  it('have safe defaults', () => {
    expect(load({})).toEqual({
      kafkaBrokers: ['localhost:9092'],
      kafkaTls: false,
      topicPrefix: 'callback',
      createTopics: true,
      partitions: 6,
      failingAfter: 900_000,
      disableAfter: 432_000_000,
      registerSchemas: true,
      outcomeFormat: 'json',
      mongodbUrl: 'mongodb://localhost:27017/callbackd',
      retention: 30 * 86_400_000,
      encryptionKey: [],
      host: '127.0.0.1',
      port: 8080,
      url: 'http://127.0.0.1:8080',
      apiKey: [],
      apiKeyOperate: [],
      apiKeyRead: [],
      auditRetention: 400 * 86_400_000,
      oidcRolesClaim: 'groups',
      sessionIdle: 3_600_000,
      sessionLifetime: 12 * 3_600_000,
      allowNetworks: [],
      logLevel: 'info',
      warnings: [],
    });
  });

  it.each([
    [{ KAFKA_BROKERS: ' a:1, SASL_SSL://b:2,10.0.0.1:3,' }, { kafkaBrokers: ['a:1', 'b:2', '10.0.0.1:3'] }],
    [
      { KAFKA_TLS: 'TRUE', CREATE_TOPICS: 'no', REGISTER_SCHEMAS: '0' },
      { kafkaTls: true, createTopics: false, registerSchemas: false },
    ],
    [{ KAFKA_BROKERS: 'SASL_SSL://b:2' }, { kafkaTls: true }],
    [{ KAFKA_BROKERS: 'SASL_PLAINTEXT://b:2' }, { kafkaTls: false }],
    [{ KAFKA_TLS_CA: PEM.replaceAll('\n', '\\n') }, { kafkaTls: true, kafkaTlsCa: PEM }],
    [
      { KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512', KAFKA_SASL_USERNAME: 'u', KAFKA_SASL_PASSWORD: 'p' },
      { kafkaSaslMechanism: 'scram-sha-512' },
    ],
    [
      { ALLOW_NETWORKS: '10.0.0.0/8, 192.0.2.7,fd00::/8' },
      { allowNetworks: ['10.0.0.0/8', '192.0.2.7/32', 'fd00::/8'] },
    ],
    [
      { ENCRYPTION_KEY: `${NEW_KEY.toString('base64')},${OLD_KEY.toString('base64url')}` },
      { encryptionKey: [NEW_KEY, OLD_KEY] },
    ],
    [
      { HOST: '0.0.0.0', PORT: '90' },
      { host: '0.0.0.0', port: 90, url: 'http://127.0.0.1:90' },
    ],
    [{ DISABLE_AFTER: 'Never' }, { disableAfter: Infinity }],
    [{ HOST: '[::]' }, { host: '::', url: 'http://[::1]:8080' }],
    [
      { RETENTION: 'P7D', LOG_LEVEL: 'WARN' },
      { retention: 7 * 86_400_000, logLevel: 'warn' },
    ],
    [
      { PORT: '', PROXY_URL: ' ', API_KEY_FILE: '' },
      { port: 8080, apiKey: [] },
    ],
  ])('read %j', (variables, settings) => expect(load(variables)).toMatchObject(settings));

  it.each([
    ['KAFKA_BROKERS', 'kafka', 'write host:port'],
    ['KAFKA_BROKERS', 'a:1;b:2', 'with commas between several'],
    ['KAFKA_BROKERS', ',', 'write at least one'],
    ['KAFKA_TLS', 'maybe', 'write true or false'],
    ['TOPIC_PREFIX', 'callback.', 'with no dot last'],
    ['OUTCOME_FORMAT', 'protobuf', 'write one of json, avro'],
    ['PORT', '80800', 'write a number from 0 to 65535'],
    ['HOST', 'localhost:8080', 'with no port'],
    ['DISABLE_AFTER', 'off', 'or never'],
    ['RETENTION', '30', 'write a duration with its unit'],
    ['ALLOW_NETWORKS', '10.0.0.0/33', 'write CIDRs'],
  ])('refuse %s=%s, and name the variable and what to write', (name, value, advice) => {
    expect(problems({ [name]: value })).toMatch(
      new RegExp(`^CALLBACKD_${name} "${value}" is not valid; .*${advice}.*$`),
    );
  });

  it('refuse a broker at an IPv6 address, which the client would misread', () => {
    expect(problems({ KAFKA_BROKERS: '[::1]:9092' })).toContain('write a host name for an IPv6 address');
  });

  it.each([
    'MONGODB_URL',
    'PROXY_URL',
    'SCHEMA_REGISTRY_URL',
    'ENCRYPTION_KEY',
    'API_KEY',
    'KAFKA_TLS_CA',
    'API_KEY_FILE',
  ])('never show the value of an invalid %s', (name) => {
    const message = problems({ [name]: 'ftp://me:hunter2@host/ x' });
    expect(message).toContain(`CALLBACKD_${name}`);
    expect(message).not.toContain('hunter2');
  });

  it.each(['', '/', '/?replicaSet=rs0', '?tlsCAFile=/etc/ca.pem', ',b:2/?authSource=admin'])(
    'refuse the MongoDB URL a:1%s, which names no database, and say where its data is',
    (rest) => {
      const message = problems({ MONGODB_URL: `mongodb://ann:hunter2@a:1${rest}` });
      expect(message).toMatch(/^CALLBACKD_MONGODB_URL is not valid; name the database.*write \/test.*authSource=admin/);
      expect(message).not.toContain('hunter2');
    },
  );

  it.each(['mongodb://a:1,b:2/test?replicaSet=rs0', 'mongodb+srv://ann:p%2F@a.example/x', 'mongodb://a/?dbName=x'])(
    'accept the MongoDB URL %s',
    (url) => expect(load({ MONGODB_URL: url }).mongodbUrl).toBe(url),
  );

  it.each([undefined, '', ' , '])('require an encryption key for `serve`, and refuse %j', (key) => {
    expect(settingsErrorOf(() => loadSettings({ CALLBACKD_ENCRYPTION_KEY: key }, { toServe: true }))).toMatch(
      /^CALLBACKD_ENCRYPTION_KEY is not set.*openssl rand -base64 32/,
    );
  });

  it('list every problem at once', () => {
    const variables = { PORT: 'x', OUTCOME_FORMAT: 'avro', KAFKA_TLS_CERT: PEM, KAFKA_BROKER: 'a:1' };
    expect(problems(variables).split('\n')).toEqual([
      'CALLBACKD_PORT "x" is not valid; write a number from 0 to 65535',
      'CALLBACKD_KAFKA_TLS_CERT needs CALLBACKD_KAFKA_TLS_KEY; set that too',
      'CALLBACKD_OUTCOME_FORMAT needs CALLBACKD_SCHEMA_REGISTRY_URL; set that too',
      'CALLBACKD_KAFKA_BROKER is not a setting; write CALLBACKD_KAFKA_BROKERS',
    ]);
  });

  it('only warn about a variable that resembles no setting', () => {
    expect(load({ IMAGE_TAG: 'v1' }).warnings).toEqual(['CALLBACKD_IMAGE_TAG is not a setting, and is ignored']);
  });

  it('ignore what Kubernetes sets for a Service named callbackd', () => {
    const address = 'tcp://10.96.0.7:8080';
    const links = { PORT: address, API_PORT: address, PORT_8080_TCP: address, SERVICE_HOST: '10.96.0.7' };
    expect(load(links)).toEqual(load({}));
  });
});

describe('a secret in the file that a _FILE variable names', () => {
  it('is read without its byte-order mark and line end', () => {
    expect(load({ API_KEY_FILE: file('keys', '\ufeffone\r\ntwo\r\n') }).apiKey).toEqual(['one', 'two']);
    expect(load({ KAFKA_TLS_CA_FILE: file('ca', `${PEM}\n`) })).toMatchObject({ kafkaTls: true, kafkaTlsCa: PEM });
  });

  it('must exist, must not be empty, and must not be set directly too', () => {
    expect(problems({ API_KEY_FILE: `${folder}/none` })).toContain("CALLBACKD_API_KEY_FILE can't be read (ENOENT)");
    expect(problems({ API_KEY_FILE: file('empty', '\n') })).toContain('is empty');
    expect(problems({ API_KEY_FILE: file('key', 'a'), API_KEY: 'b' })).toContain('are both set; keep one');
  });
});

describe('.env', () => {
  const read = (text, real = {}) => environment(real, file('.env', text));

  it.each([
    'CALLBACKD_API_KEY=k',
    '\ufeffCALLBACKD_API_KEY=k\r\n',
    '# CALLBACKD_API_KEY=old\n\n  CALLBACKD_API_KEY = k  # the new one',
    'export CALLBACKD_API_KEY="k"',
    "CALLBACKD_API_KEY='k'",
  ])('is read from %j', (text) => expect(read(text)).toEqual({ CALLBACKD_API_KEY: 'k' }));

  it.each([
    ["'${a}'", '${a}'],
    ['pa$word', 'pa$word'],
  ])('keeps the $ in %s', (text, key) => expect(read(`CALLBACKD_API_KEY=${text}`).CALLBACKD_API_KEY).toBe(key));

  it('is overridden by a real variable, and by its _FILE form', () => {
    const real = { CALLBACKD_PORT: '2', CALLBACKD_API_KEY_FILE: 'path' };
    const text = 'CALLBACKD_PORT=1\nCALLBACKD_API_KEY=k\nCALLBACKD_HOST=h';
    expect(read(text, real)).toEqual({ ...real, CALLBACKD_HOST: 'h' });
  });

  it('may be missing, or a folder', () => {
    expect([`${folder}/none`, folder].map((path) => environment({ A: '1' }, path))).toEqual([{ A: '1' }, { A: '1' }]);
  });

  it.each([
    ['CALLBACKD_API_KEY hunter2', 'this line sets nothing'],
    ['set CALLBACKD_API_KEY=hunter2', 'this line sets nothing'],
    ['CALLBACKD_API_KEY=hunter2#more', 'put the value in quotes'],
    ['CALLBACKD_API_KEY=$hunter2', 'none is expanded'],
    ['CALLBACKD_API_KEY="old,${hunter2:-x}"', 'none is expanded'],
    ['CALLBACKD_API_KEY=“hunter2”', 'curly quotes'],
    ['CALLBACKD_API_KEY="hunter2', 'never closed'],
  ])('reports the line number of %s, and not its value', (line, advice) => {
    const message = settingsErrorOf(() => read(`# keys\r\n\r\n${line}\r\n`));
    expect(message).toMatch(new RegExp(`^\\.env:3: .*${advice}`));
    expect(message).not.toContain('hunter2');
  });

  it('is refused in UTF-16, with advice to save it as UTF-8', () => {
    expect(settingsErrorOf(() => read(Buffer.from('\ufeffCALLBACKD_PORT=1', 'utf16le')))).toContain('save it as UTF-8');
  });
});

describe('the settings for signing in', () => {
  const oauth = { KAFKA_SASL_MECHANISM: 'OAUTHBEARER' };
  const client = {
    KAFKA_OAUTH_TOKEN_URL: 'https://login.example/token',
    KAFKA_SASL_USERNAME: 'id',
    KAFKA_SASL_PASSWORD: 's3cret',
  };
  const registry = { SCHEMA_REGISTRY_URL: 'https://registry.example' };

  it("take extensions plainly, or with the prefix and quotes of Java's syntax", () => {
    const { kafkaOauthExtensions } = load({
      ...oauth,
      ...client,
      KAFKA_OAUTH_EXTENSIONS: "logicalCluster = lkc-1, extension_identityPoolId='pool-a=b'",
    });
    expect(kafkaOauthExtensions).toEqual({ logicalCluster: 'lkc-1', identityPoolId: 'pool-a=b' });
  });

  it('turn TLS on for Amazon MSK, which needs no user', () => {
    expect(load({ KAFKA_SASL_MECHANISM: 'aws-msk-iam' }).kafkaTls).toBe(true);
  });

  it.each([
    [oauth, 'without a token file needs CALLBACKD_KAFKA_OAUTH_TOKEN_URL'],
    [
      { ...oauth, ...client, KAFKA_OAUTH_TOKEN_FILE: '/run/token' },
      'TOKEN_URL is not used with CALLBACKD_KAFKA_OAUTH_TOKEN_FILE',
    ],
    [{ ...client, KAFKA_SASL_MECHANISM: 'plain' }, 'TOKEN_URL is not used with CALLBACKD_KAFKA_SASL_MECHANISM=plain'],
    [{ KAFKA_OAUTH_TOKEN_FILE: '/run/token' }, 'needs CALLBACKD_KAFKA_SASL_MECHANISM'],
    [
      { ...oauth, ...client, KAFKA_OAUTH_TOKEN_URL: 'https://id:s3cret@login.example/' },
      'leave the user and password out',
    ],
    [{ ...oauth, ...client, KAFKA_OAUTH_EXTENSIONS: 'lkc-1' }, 'write name=value'],
    [{ ...oauth, ...client, KAFKA_OAUTH_EXTENSIONS: 'auth=other' }, 'write name=value'],
    [
      { ...oauth, ...client, KAFKA_OAUTH_EXTENSIONS: 'logicalCluster=lkc-1 identityPoolId=pool-a' },
      'with commas between',
    ],
    [{ SCHEMA_REGISTRY_TOKEN: 's3cret' }, 'needs CALLBACKD_SCHEMA_REGISTRY_URL'],
    [
      { SCHEMA_REGISTRY_URL: 'https://id:s3cret@registry.example', SCHEMA_REGISTRY_TOKEN: 's3cret' },
      'is not used with the user in',
    ],
    [{ ...registry, SCHEMA_REGISTRY_OAUTH_CLIENT_ID: 'id' }, 'needs CALLBACKD_SCHEMA_REGISTRY_OAUTH_CLIENT_SECRET'],
    [{ ...registry, SCHEMA_REGISTRY_TLS_CERT: PEM }, 'needs CALLBACKD_SCHEMA_REGISTRY_TLS_KEY'],
    [{ SCHEMA_REGISTRY_URL: 'http://registry.example', SCHEMA_REGISTRY_TLS_CA: PEM }, 'is not used with http://'],
  ])('refuse %j', (variables, message) => {
    expect(problems(variables)).toContain(message);
    expect(problems(variables)).not.toContain('s3cret');
  });
});
